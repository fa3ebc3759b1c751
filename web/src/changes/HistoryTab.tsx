import { TimeFilter } from "../pages/runs/filters";
import { setParams, useRoute } from "../shell/route";
import { Segmented } from "../ui/Segmented";
import { Definitions } from "./Definitions";
import { Feed } from "./Feed";

const PARTS = [
  ["", "Its changes"],
  ["upstream", "What changed upstream?"],
  ["definitions", "Definitions and rollback"],
] as const;

export function HistoryTab({ id }: { id: string }) {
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
        <Definitions id={id} />
      ) : (
        <Feed id={id} upstream={part === "upstream"} />
      )}
    </>
  );
}
