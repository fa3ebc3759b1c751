import { SlidersHorizontal } from "lucide-react";
import { TagChoice } from "../governance/tags/TagChoice";
import type { Direction } from "../graph/arrange";
import type { Colouring } from "../graph/colouring";
import type { Selection } from "../graph/selection";
import { MOST_CARDS } from "../graph/staging";
import { useWorld } from "../model/world";
import { setParams, toggleParam, useRoute } from "../shell/route";
import { spoken } from "../ui/format";
import { KindIcon } from "../ui/kinds";
import { Menu, MenuChoice } from "../ui/Menu";

export function RowsSwitch() {
  const isOff = useRoute().params.has("rows");
  return (
    <MenuChoice isOn={!isOff} onChange={() => setParams({ rows: isOff ? null : "off" })}>
      Joins and filters
    </MenuChoice>
  );
}

interface Props {
  direction: Direction;
  colouring: Colouring;
  selection: Selection;
}

export function DisplayMenu({ direction, colouring, selection }: Props) {
  const { atlas } = useWorld();
  const { params } = useRoute();
  const isLarge = selection.ids.size > MOST_CARDS && !selection.focus;
  const kinds = () =>
    [...new Set([...selection.ids].flatMap((id) => atlas.datasets.get(id)?.kind ?? []))].sort();
  const settings = [
    ["Direction", "direction", direction, { LR: "Left to right", TB: "Top to bottom" }],
    [
      "Group by",
      "group",
      params.get("group") ?? (isLarge ? "schema" : "none"),
      { none: "Nothing", schema: "Schema", pipeline: "Pipeline" },
    ],
    [
      "Colour by",
      "colour",
      colouring,
      { status: "Status", duration: "Duration", category: "Category" },
    ],
  ] as const;
  return (
    <Menu
      align="end"
      label={
        <>
          <SlidersHorizontal aria-hidden size={14} />
          Display
        </>
      }
    >
      <div className="menu-columns">
        <div>
          {settings.map(([title, name, value, options]) => (
            <div key={name} role="radiogroup" aria-label={title}>
              <h3>{title}</h3>
              {Object.entries(options).map(([key, label]) => (
                <MenuChoice
                  key={key}
                  group={name}
                  isOn={key === value}
                  isDisabled={isLarge && key === "none"}
                  onChange={() =>
                    setParams({ [name]: key, ...(name === "colour" && { trail: null }) })
                  }
                >
                  {label}
                </MenuChoice>
              ))}
            </div>
          ))}
          <TagChoice />
        </div>
        <div role="group" aria-label="Show">
          <h3>Show</h3>
          <RowsSwitch />
          {atlas.jobs.size > 0 && (
            <MenuChoice isOn={params.has("jobs")} onChange={() => toggleParam("jobs", "on")}>
              <KindIcon kind="job" size={14} />
              Job
            </MenuChoice>
          )}
          {kinds().map((kind) => (
            <MenuChoice
              key={kind}
              isOn={!params.getAll("hide").includes(kind)}
              onChange={() => toggleParam("hide", kind)}
            >
              <KindIcon kind={kind} icon={atlas.icons.get(kind)} size={14} />
              {spoken(kind)}
            </MenuChoice>
          ))}
        </div>
      </div>
    </Menu>
  );
}
