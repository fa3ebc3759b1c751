import { useMemo } from "react";
import { grouped } from "../../model/atlas";
import { useWorld } from "../../model/world";
import { useRoute } from "../../shell/route";
import { ChoiceFilter, setFilter } from "../../ui/filters";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { RunList } from "./RunList";

const NO_RUNS = (
  <Notice title="No runs yet">
    Runs appear here as soon as Airflow, dbt, Spark or another tool sends OpenLineage events to this
    server.
  </Notice>
);

export function RunsPage() {
  const { params } = useRoute();
  const { atlas } = useWorld();
  const jobs = useMemo(() => {
    const reported = [...atlas.jobs.values()].filter((job) => job.namespace);
    return [...grouped(reported, (job) => [job.name]).values()].flatMap((namesakes) =>
      namesakes.map((job) => [job.id, namesakes.length > 1 ? job.id : job.name] as const),
    );
  }, [atlas]);
  return (
    <Page title="Runs">
      <div className="page-body">
        <RunList query={{ job: params.get("job"), top_level: params.has("top") }} empty={NO_RUNS}>
          <ChoiceFilter name="job" label="Job" options={[["", "Any job"], ...jobs]} />
          <button
            type="button"
            className={params.has("top") ? "button on" : "button"}
            aria-pressed={params.has("top")}
            title="Leave out the steps inside other runs"
            onClick={() => setFilter("top", params.has("top") ? "" : "1")}
          >
            Top level only
          </button>
        </RunList>
      </div>
    </Page>
  );
}
