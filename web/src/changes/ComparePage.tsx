import { Waypoints } from "lucide-react";
import { useAnswer, useWorked } from "../api/hooks";
import type { Answer } from "../api/types";
import { useWorld } from "../model/world";
import { EITHER, PresenceChip } from "../past/marks";
import { revisionIn } from "../past/moment";
import { href, setParams, useRoute } from "../shell/route";
import { moment } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Loaded, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Graded } from "./Graded";
import { SqlFold } from "./pieces";

export function ComparePage() {
  const { params } = useRoute();
  const latest = useWorld().revision ?? 0;
  const after = revisionIn(params, "to") ?? latest;
  const before = revisionIn(params, "from") ?? Math.max(after - 1, 0);
  const answer = useWorked("compare", { before, after });
  const graph = (
    <a
      className="button"
      href={href("lineage", "", { at: String(after), against: String(before) })}
    >
      <Waypoints aria-hidden size={14} />
      Show on the graph
    </a>
  );
  return (
    <Page title="Compare revisions" actions={graph}>
      <div className="page-body">
        <form
          className="panel row wrap compare-form"
          action={(form) =>
            setParams({ from: String(form.get("from")), to: String(form.get("to")) })
          }
        >
          <End name="from" label="From" revision={before} latest={latest} />
          <End name="to" label="To" revision={after} latest={latest} />
          <button className="button primary">Compare</button>
        </form>
        <Loaded answer={answer}>{(found) => <Differences {...found} />}</Loaded>
      </div>
    </Page>
  );
}

function End(props: { name: string; label: string; revision: number; latest: number }) {
  const { name, label, revision, latest } = props;
  const enabled = revision > 0 && revision <= latest;
  const record = useAnswer("revisions", { revision, limit: 1 }, { enabled }).data?.revisions[0];
  return (
    <div className="row compare-end">
      <label className="row">
        {label} revision
        <input
          key={revision}
          className="input"
          type="number"
          required
          {...{ name, min: 0, max: latest, defaultValue: revision }}
        />
      </label>
      <span className="muted small cut">
        {record && `${moment(record.learnt)} · ${record.summary}`}
        {!revision && "The empty space"}
      </span>
    </div>
  );
}

function Differences({ diff, sql, ...found }: Answer<"compare">) {
  const datasets = EITHER.flatMap((change) => found[change].map((each) => ({ ...each, change })));
  const dependencies = EITHER.flatMap((change) =>
    found[`${change}_dependencies`].map((each) => ({ ...each, change })),
  );
  if (![diff.changes, sql, datasets, dependencies].some((each) => each.length))
    return <Notice title="No dataset, dependency or SQL differs" />;
  return (
    <>
      <Graded diff={diff} />
      {datasets.length > 0 && (
        <Section title="Datasets" count={datasets.length}>
          <Some of={datasets} className="lines columns">
            {({ id, name, change }) => (
              <>
                <PresenceChip change={change} />
                <DatasetLink id={id} name={name} />
              </>
            )}
          </Some>
        </Section>
      )}
      {dependencies.length > 0 && (
        <Section title="Dependencies" count={dependencies.length}>
          <Some of={dependencies}>
            {(each) => (
              <>
                <PresenceChip change={each.change} />
                <DatasetLink id={each.source_id} name={each.source} />→
                <DatasetLink id={each.target_id} name={each.target} />
              </>
            )}
          </Some>
        </Section>
      )}
      {sql.length > 0 && (
        <Section title="SQL" count={sql.length}>
          <Some of={sql} className="stack">
            {(each) => <SqlFold sql={each} startsOpen={sql.length <= 5} />}
          </Some>
        </Section>
      )}
    </>
  );
}
