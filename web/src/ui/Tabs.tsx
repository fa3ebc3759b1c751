import { href, type Settings } from "../shell/route";

interface Props {
  page: string;
  tabs: { path: string; label: string; kept?: Settings }[];
  chosen: string;
}

export function Tabs({ page, tabs, chosen }: Props) {
  return (
    <nav className="tabs" aria-label="Tabs">
      {tabs.map(({ path, label, kept }) => (
        <a
          key={path}
          href={href(page, path, kept)}
          aria-current={path === chosen ? "page" : undefined}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}
