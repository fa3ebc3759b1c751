import { Plus } from "lucide-react";
import { useMemo, useState } from "react";
import { useEdit, usePlace } from "../../api/hooks";
import { Explorer } from "../../explorer/Explorer";
import { around } from "../../graph/selection";
import type { Side } from "../../model/atlas";
import { useWorld } from "../../model/world";
import { Finder } from "../../shell/Finder";
import { setParams, useRoute } from "../../shell/route";
import { Dialog } from "../../ui/Dialog";
import { Refused } from "../../ui/Notice";
import { Segmented } from "../../ui/Segmented";

const DEPTHS = [
  ["1", "1"],
  ["2", "2"],
  ["3", "3"],
  ["all", "All"],
] as const;
const SIDES = [
  ["up", "Upstream"],
  ["down", "Downstream"],
] as const;

const depthOf = (setting: string) => (setting === "all" ? Infinity : Number(setting) || 1);

export function LineageTab({ id, name }: { id: string; name: string }) {
  const { atlas } = useWorld();
  const { canEdit } = usePlace();
  const { params } = useRoute();
  const depths = { up: params.get("up") ?? "1", down: params.get("down") ?? "1" };
  const expanded = params.getAll("expand").join();
  const selection = useMemo(
    () =>
      around(
        atlas,
        id,
        { up: depthOf(depths.up), down: depthOf(depths.down) },
        expanded.split(","),
      ),
    [atlas, id, depths.up, depths.down, expanded],
  );
  const tools = (
    <>
      {SIDES.map(([side, label]) => (
        <span key={side} className="row depth">
          <span style={{ color: `var(--${side === "up" ? "blue" : "green"})` }}>{label}</span>
          <Segmented
            label={`${label} depth`}
            value={depths[side]}
            options={DEPTHS}
            onChange={(value) => setParams({ [side]: value, expand: null, trail: null })}
          />
        </span>
      ))}
      {canEdit && (
        <button type="button" className="button" onClick={() => setParams({ adding: "" })}>
          <Plus aria-hidden size={14} />
          Add dependency
        </button>
      )}
    </>
  );
  return (
    <>
      <Explorer name={name} selection={selection} tools={tools} />
      {params.has("adding") && <AddDependency id={id} />}
    </>
  );
}

function AddDependency({ id }: { id: string }) {
  const link = useEdit("link");
  const [side, setSide] = useState<Side>("up");
  const close = () => setParams({ adding: null });
  const header = (
    <>
      <h2 className="grow">Add a dependency</h2>
      <Segmented label="Side" value={side} options={SIDES} onChange={setSide} />
    </>
  );
  return (
    <Dialog label="Add a dependency" header={header} onClose={close}>
      <Finder
        label={
          side === "up"
            ? "Find the dataset that feeds this one"
            : "Find the dataset that this one feeds"
        }
        accepts={(hit) => hit.kind !== "job" && hit.kind !== "column" && hit.id !== id}
        onPick={(hit) =>
          link.mutate(
            side === "up" ? { source: hit.id, target: id } : { source: id, target: hit.id },
            { onSuccess: close },
          )
        }
      />
      {link.error && (
        <div className="finder-hint">
          <Refused error={link.error} />
        </div>
      )}
    </Dialog>
  );
}
