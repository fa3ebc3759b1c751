import { setParams, useRoute } from "../shell/route";
import { TimeFilter } from "../ui/filters";
import { Segmented } from "../ui/Segmented";
import { Definitions } from "./Definitions";
import { Feed } from "./Feed";

const PARTS = [
  ["", "Its changes"],
  ["upstream", "What changed upstream?"],
  ["definitions", "Definitions and rollback"],
] as const;

/** `name` may be an id, but a dataset that has since been dropped is found only by its name. */
export function HistoryTab({ name }: { name: string }) {
  const part = useRoute().params.get("show") ?? "";
  return (
    <>
      <div className="row wrap history-parts">
        <Segmented
          label="History"
          value={part}
          options={PARTS}
          onChange={(show) => setParams({ show: show || null, until: null, offset: null })}
        />
        {part !== "definitions" && <TimeFilter />}
      </div>
      {part === "definitions" ? (
        <Definitions name={name} />
      ) : (
        <Feed name={name} upstream={part === "upstream"} />
      )}
    </>
  );
}
