import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { usePlace } from "../api/hooks";
import { send } from "../api/transport";
import type { Answer } from "../api/types";
import { Similar } from "../changes/Similar";
import { PastedContext, type Pasted } from "../explorer/details";
import { Explorer } from "../explorer/Explorer";
import { atlasOf } from "../model/atlas";
import { statusesOf } from "../model/statuses";
import { WorldContext } from "../model/world";
import { setParams, useRoute } from "../shell/route";
import { Dialog } from "../ui/Dialog";
import { Loaded, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Chip } from "../ui/states";

const FILE = "query.sql";
const DRAFT = "lineal.scratch";
const PAUSE_MS = 350;
const DIALECTS =
  "generic athena bigquery clickhouse databricks duckdb hive mysql oracle postgres redshift snowflake spark sqlite teradata trino tsql";
const SAMPLE = `create view revenue as
with paid as (
  select customer_id, total / 100 as amount
  from orders
  where status = 'paid'
)
select c.region as area, sum(p.amount) as revenue
from paid p
join customers c on c.id = p.customer_id
group by c.region;
`;

/** The text stays in this tab and out of the URL, since SQL can be long and can hold secrets. */
export function ScratchPage() {
  const { space } = usePlace();
  const { params } = useRoute();
  const dialect = params.get("dialect") ?? "generic";
  const [typed, setTyped] = useState(() => sessionStorage.getItem(DRAFT) ?? SAMPLE);
  const [sql, setSql] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => {
      setSql(typed);
      sessionStorage.setItem(DRAFT, typed.slice(0, 1_000_000));
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const answer = useQuery({
    queryKey: ["(scratch)", sql, dialect],
    queryFn: async () => ({
      graph: await send("sql", space, { sql, dialect }),
      texts: { [FILE]: sql },
    }),
    placeholderData: keepPreviousData,
  });
  const dialects = (
    <select
      className="input"
      aria-label="Dialect"
      value={dialect}
      onChange={(event) => setParams({ dialect: event.target.value })}
    >
      {DIALECTS.split(" ").map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Page
      title="Scratch SQL"
      marks={<span className="muted">Nothing here is stored.</span>}
      actions={
        <>
          <button type="button" className="button" onClick={() => setParams({ similar: "" })}>
            Find similar pipelines
          </button>
          {dialects}
        </>
      }
    >
      <div className="scratch">
        <div className="scratch-editor">
          <textarea
            aria-label="SQL"
            placeholder="Paste SQL"
            spellCheck={false}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          <ul aria-label="Problems" tabIndex={answer.data?.graph.problems.length ? 0 : undefined}>
            {answer.data?.graph.problems.map((problem, index) => (
              <li key={index}>
                <Chip colour="orange">Line {problem.line}</Chip> {problem.message}
              </li>
            ))}
          </ul>
        </div>
        <Loaded answer={answer}>{(pasted) => <Drawn pasted={pasted} />}</Loaded>
      </div>
      {params.has("similar") && (
        <Dialog
          label="Similar pipelines"
          header={<h2 className="grow">Similar pipelines</h2>}
          onClose={() => setParams({ similar: null })}
        >
          <div className="dialog-body">
            <Similar to={{ sql: typed, dialect }} />
          </div>
        </Dialog>
      )}
    </Page>
  );
}

function worldOf({ nodes, tables }: Answer<"sql">) {
  const datasets = nodes.map((node) => ({
    ...node,
    group: (node.kind !== "file" && node.name.split(".").slice(0, -1).join(".")) || "no schema",
    columns: node.columns.length,
    sources: [],
    dropped: false,
  }));
  const dependencies = tables.map((table) => ({
    source: table.source_id,
    target: table.target_id,
    effect: table.effect,
    traced: table.columns !== "unknown",
    learnt: [table.learnt],
    jobs: [],
  }));
  const atlas = atlasOf({ datasets, dependencies, icons: {} }, []);
  return { atlas, statuses: statusesOf(atlas, []) };
}

function Drawn({ pasted }: { pasted: Pasted }) {
  const world = useMemo(() => worldOf(pasted.graph), [pasted]);
  const selection = useMemo(() => ({ ids: new Set(world.atlas.datasets.keys()) }), [world]);
  if (!selection.ids.size)
    return (
      <Notice title="No lineage yet">
        Paste a query, or statements that make tables and views.
      </Notice>
    );
  return (
    <WorldContext value={world}>
      <PastedContext value={pasted}>
        <Explorer key={[...selection.ids].join()} name="scratch" selection={selection} />
      </PastedContext>
    </WorldContext>
  );
}
