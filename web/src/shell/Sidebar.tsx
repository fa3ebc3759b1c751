import { Moon, Search, Sun } from "lucide-react";
import { useEffect } from "react";
import { usePlace } from "../api/hooks";
import type { Answer } from "../api/types";
import { Logo } from "./Logo";
import { PAGES } from "./pages";
import { go, href, setParams, useRoute } from "./route";
import { SignOut } from "./SignIn";
import { useTheme } from "./theme";

const openSearch = () => setParams({ search: "" });

export function Sidebar({ session }: { session: Answer<"session"> }) {
  const { space, page } = useRoute();
  const { role } = usePlace();
  const listed = PAGES.filter((each) => each.All && (each.isFor?.(session, role) ?? true));
  const [theme, toggleTheme] = useTheme();
  const spaces = new Set([...session.spaces.map((each) => each.name), space]);
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      openSearch();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const ThemeIcon = theme === "dark" ? Sun : Moon;
  const otherTheme = theme === "dark" ? "Light theme" : "Dark theme";
  return (
    <aside className="sidebar" aria-label="Sidebar">
      <Logo />
      <select
        className="input space"
        aria-label="Space"
        value={space}
        onChange={(event) => go(href("lineage", "", {}, event.target.value))}
      >
        {[...spaces].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <button type="button" className="nav-item" aria-keyshortcuts="Control+K" onClick={openSearch}>
        <Search aria-hidden size={16} />
        <span className="wide-only grow">Search</span>
        <kbd aria-hidden>Ctrl K</kbd>
      </button>
      <nav className="grow" aria-label="Pages">
        {listed.map(({ path, label, Icon, Count }) => (
          <a
            key={path}
            className="nav-item"
            href={href(path)}
            aria-current={path === page ? "page" : undefined}
          >
            <Icon aria-hidden size={16} />
            <span className="wide-only">{label}</span>
            {Count && <Count />}
          </a>
        ))}
      </nav>
      <button type="button" className="nav-item" onClick={toggleTheme}>
        <ThemeIcon aria-hidden size={16} />
        <span className="wide-only">{otherTheme}</span>
      </button>
      {session.signs_in && <SignOut user={session.user} />}
    </aside>
  );
}
