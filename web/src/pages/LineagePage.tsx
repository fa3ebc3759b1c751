import { Explorer } from "../explorer/Explorer";
import { Filters } from "../explorer/Filters";
import { useFiltered } from "../explorer/useFiltered";
import { MOST_CARDS } from "../graph/staging";
import { useWorld } from "../model/world";
import { Compared } from "../past/Compared";
import { TimeButton } from "../past/TimeBar";
import { setParams, useRoute } from "../shell/route";
import { Page } from "../ui/Page";
import { Segmented } from "../ui/Segmented";
import { Chip } from "../ui/states";
import { LargeLineage } from "./large/LargeLineage";

export function LineagePage() {
  const isOfJob = useRoute().params.has("job");
  if (useWorld().large && !isOfJob) return <LargeLineage />;
  return (
    <Compared>
      <WholeSpace />
    </Compared>
  );
}

function WholeSpace() {
  const { selection, summary } = useFiltered();
  const job = useWorld().atlas.jobs.get(useRoute().params.get("job") ?? "");
  const marks = (
    <>
      <span className="muted">{summary}</span>
      {job && <Chip colour="accent">used by {job.name}</Chip>}
    </>
  );
  return (
    <Page
      title="Lineage"
      marks={marks}
      actions={
        <>
          <TimeButton />
          <GroupSwitch count={selection.ids.size} />
        </>
      }
    >
      <Explorer name="lineage" selection={selection} tools={<Filters />} />
    </Page>
  );
}

function GroupSwitch({ count }: { count: number }) {
  const asked = useRoute().params.get("group") ?? "none";
  const options = Object.entries({
    none: "Datasets",
    schema: "By schema",
    pipeline: "By pipeline",
  });
  const isLarge = count > MOST_CARDS;
  return (
    <Segmented
      label="Grouping"
      value={isLarge && asked === "none" ? "schema" : asked}
      options={options.slice(isLarge ? 1 : 0)}
      onChange={(group) => setParams({ group })}
    />
  );
}
