import { X } from "lucide-react";
import { useAnswer } from "../../api/hooks";
import { useWorld } from "../../model/world";
import { useRoute } from "../../shell/route";
import { ChoiceFilter, setFilter, TimeFilter } from "../../ui/filters";
import { Loaded, Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Pager, PAGE_SIZE, useOffset } from "../../ui/Pager";
import { Pruned } from "../../ui/Pruned";
import { Segmented } from "../../ui/Segmented";
import { FRESH, NO_HISTORY } from "./pieces";
import { QueryList } from "./QueryList";

const KINDS = [
  ["", "All"],
  ["writes", "Writes"],
  ["manual", "Manual changes"],
  ["failed", "Failed"],
] as const;

export function QueriesPage() {
  const { params } = useRoute();
  const offset = useOffset();
  const kind = params.get("only") ?? "";
  const answer = useAnswer(
    "queries",
    {
      name: params.get("name"),
      user: params.get("user"),
      application: params.get("tool"),
      since: params.get("since"),
      ...(kind && { [kind]: true }),
      limit: PAGE_SIZE,
      offset,
    },
    FRESH,
  );
  const found = answer.data;
  const choices = (any: string, names: string[] = []) => [
    ["", any] as const,
    ...names.map((name) => [name, name] as const),
  ];
  return (
    <Page title="Queries">
      <div className="page-body">
        {found && !found.users.length && !found.queries.length && !params.size ? (
          NO_HISTORY
        ) : (
          <>
            <div className="row wrap">
              <Segmented
                label="Kind"
                value={kind}
                options={KINDS}
                onChange={(only) => setFilter("only", only)}
              />
              <TimeFilter />
              <ChoiceFilter name="user" label="User" options={choices("Any user", found?.users)} />
              <ChoiceFilter name="tool" label="Tool" options={choices("Any tool", found?.tools)} />
              <Subject name={params.get("name")} />
              <span className="grow" />
              <Pruned what="Queries" before={found?.pruned_before} />
              {found && (
                <Pager
                  noun="query"
                  plural="queries"
                  total={found.more ? Infinity : offset + found.queries.length}
                />
              )}
            </div>
            <Loaded answer={answer}>
              {({ queries }) =>
                queries.length ? (
                  <QueryList key={offset} label="Queries" queries={queries} />
                ) : (
                  <Notice title="No query matches" />
                )
              }
            </Loaded>
          </>
        )}
      </div>
    </Page>
  );
}

/** `name` is a dataset's id, and perhaps one of its columns. */
function Subject({ name }: { name: string | null }) {
  const { atlas } = useWorld();
  if (!name) return null;
  const [id = "", ...column] = name.split(".");
  return (
    <button
      type="button"
      className="button on"
      title="Show the queries of every dataset"
      onClick={() => setFilter("name", "")}
    >
      {[atlas.datasets.get(id)?.name ?? id, ...column].join(".")}
      <X aria-hidden size={14} />
    </button>
  );
}
