import { useMemo } from "react";
import type { Answer, Dependency, Outline } from "../../api/types";
import { Explorer } from "../../explorer/Explorer";
import { Filters } from "../../explorer/Filters";
import { MOST_CARDS } from "../../graph/staging";
import { atlasOf } from "../../model/atlas";
import { IN_THE_PAST } from "../../model/statuses";
import { useWorld, WorldContext, type World } from "../../model/world";
import { Compared } from "../../past/Compared";
import { TimeButton } from "../../past/TimeBar";
import { hrefWith, useRoute } from "../../shell/route";
import { counted } from "../../ui/format";
import { Loaded, Waiting } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { useBrowsed } from "./useBrowsed";

type Browsed = Answer<"browse">;

/** Groups with counts, each of which opens into smaller ones, and at last into datasets. */
export function LargeLineage() {
  const { answer, summary } = useBrowsed({ grouped: true, limit: MOST_CARDS });
  const marks = (
    <>
      <span className="muted">{summary}</span>
      {useRoute().params.has("first") && (
        <a className="link-button" href={hrefWith({ first: null, last: null, node: null })}>
          Whole space
        </a>
      )}
    </>
  );
  return (
    <Page title="Lineage" marks={marks} actions={<TimeButton />}>
      <Loaded answer={answer}>
        {(found) => (found.groups.length ? <Groups {...found} /> : <Datasets {...found} />)}
      </Loaded>
    </Page>
  );
}

function Datasets({ shown }: Browsed) {
  const selection = useMemo(() => ({ ids: new Set(shown.datasets.map(({ id }) => id)) }), [shown]);
  const { atlas } = useWorld();
  // Asking for all of them loads all of them at once.
  if (shown.datasets.filter(({ id }) => !atlas.datasets.has(id)).length) return <Waiting />;
  return (
    <Compared>
      <Explorer name="lineage" selection={selection} tools={<Filters />} />
    </Compared>
  );
}

function Groups({ groups, links }: Browsed) {
  const world = useMemo(() => worldOf(groups, links), [groups, links]);
  const selection = useMemo(() => ({ ids: new Set(world.atlas.datasets.keys()) }), [world]);
  const key = [...selection.ids].join();
  return (
    <WorldContext value={world}>
      <Explorer key={key} name="lineage" selection={selection} tools={<Filters isLarge />} />
    </WorldContext>
  );
}

/** Each group stands in for a dataset, so that every view can show it. */
function worldOf(groups: Browsed["groups"], links: Browsed["links"]): World {
  const datasets = groups.map(({ title, datasets, first, last }, index): Outline => ({
    ...{ id: `group ${index} of ${datasets}`, name: title, range: { first, last } },
    ...{ kind: "schema", group: counted(datasets, "dataset"), namespace: "", parent: null },
    ...{ sources: [], owners: [], tags: [], columns: 0, partial: false, dropped: false },
  }));
  const dependencies = links.map(({ source, target, dependencies: count }): Dependency => ({
    ...{ source: datasets[source]?.id ?? "", target: datasets[target]?.id ?? "", count },
    ...{ effect: "values", traced: true, learnt: [], jobs: [] },
  }));
  return { atlas: atlasOf({ datasets, dependencies, icons: {} }, []), statuses: IN_THE_PAST };
}
