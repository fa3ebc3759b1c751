import { X } from "lucide-react";
import { ReportsMenu } from "../governance/reports/ReportsMenu";
import type { Path } from "../graph/paths";
import { ImpactButton } from "../impact/ImpactButton";
import { startOf } from "../model/names";
import { useWorld } from "../model/world";
import { WhyButton } from "../monitoring/pieces";
import { setParams, useRoute } from "../shell/route";
import { counted } from "../ui/format";
import { Middle } from "../ui/Middle";
import { usePasted } from "./details";
import { RowsSwitch } from "./DisplayMenu";

export function PathBar({ path }: { path: Path | undefined }) {
  const { atlas } = useWorld();
  const name = useRoute().params.get("column") ?? "";
  const { id, column } = startOf(name);
  const pasted = usePasted();
  return (
    <div className="toolbar path-bar">
      <span className="muted">Path of</span>
      <strong className="row">
        <Middle text={`${atlas.datasets.get(id)?.name ?? ""}.${column}`} />
      </strong>
      <span className="muted grow cut">
        {path && `through ${counted(path.ids.size, "dataset")}`}
      </span>
      <RowsSwitch />
      {!pasted && <ReportsMenu id={id} column={column} />}
      {!pasted && <WhyButton of={name} />}
      {!pasted && <ImpactButton of={name} />}
      <button
        type="button"
        className="button"
        onClick={() => setParams({ column: null, edge: null })}
      >
        <X aria-hidden size={14} />
        Clear
      </button>
    </div>
  );
}
