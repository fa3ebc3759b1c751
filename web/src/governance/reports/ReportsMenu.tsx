import { FileCheck } from "lucide-react";
import { isOffline } from "../../api/offline";
import { nameOf } from "../../model/names";
import { useWorld } from "../../model/world";
import { href } from "../../shell/route";
import { Menu } from "../../ui/Menu";
import { KINDS } from "./kinds";

export function ReportsMenu({ id, column }: { id: string; column?: string }) {
  const isModel = useWorld().atlas.datasets.get(id)?.kind === "model" && !column;
  if (isOffline) return null;
  const fits = (path: string) => (path === "model" ? isModel : path !== "erasure" || column);
  const label = (
    <>
      <FileCheck aria-hidden size={14} />
      Reports
    </>
  );
  return (
    <Menu label={label} align="end">
      {KINDS.filter(({ path }) => fits(path)).map(({ path, label }) => (
        <a
          key={path}
          className="menu-item"
          href={href("reports", path, { name: nameOf(id, column) })}
        >
          {label} report
        </a>
      ))}
    </Menu>
  );
}
