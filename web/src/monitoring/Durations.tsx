import { useAnswer } from "../api/hooks";
import { taskName } from "../pages/runs/naming";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Plot, PlotKey } from "./Plot";

/** The job's and its longest steps', once there are enough runs to expect anything. */
export function Durations({ id }: { id: string }) {
  const { data, error } = useAnswer("durations", { job: id }, { fresh: true });
  if (error) return <Failure error={error} />;
  const judged = data?.durations.filter((each) => each.series.points.some((p) => p.low !== null));
  if (!judged?.length) return null;
  return (
    <Section title="Against its past" note={<PlotKey />} isBare>
      <Some of={judged} first={6} className="plots">
        {({ job, depth, series }) => (
          <Plot
            title={depth ? taskName(job, data?.job) : "The whole run"}
            unit={series.unit}
            points={series.points}
          />
        )}
      </Some>
    </Section>
  );
}
