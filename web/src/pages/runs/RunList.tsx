import type { ReactNode } from "react";
import { useAnswer } from "../../api/hooks";
import type { Query } from "../../api/types";
import { setParams, useRoute } from "../../shell/route";
import { StateFilter, TimeFilter } from "../../ui/filters";
import { Loaded, Notice } from "../../ui/Notice";
import { Pager, PAGE_SIZE, useOffset } from "../../ui/Pager";
import { Pruned } from "../../ui/Pruned";
import { RUN_STATES } from "../../ui/states";
import { RunsGrid } from "./RunsGrid";

const FILTERS = ["state", "since", "job", "top", "offset"];

interface Props {
  query: Query<"runs">;
  /** Shown where there is no run, whatever the filters. */
  empty: ReactNode;
  /** More filters. */
  children?: ReactNode;
}

export function RunList({ query, empty, children }: Props) {
  const { params } = useRoute();
  const offset = useOffset();
  const filters = { state: params.getAll("state"), since: params.get("since") };
  const answer = useAnswer(
    "runs",
    { ...query, ...filters, limit: PAGE_SIZE, offset },
    { live: true, steady: true },
  );
  const isFiltered = FILTERS.some((name) => params.has(name));
  if (answer.data?.total === 0 && !answer.isPlaceholderData && !isFiltered) return empty;
  return (
    <>
      <div className="row wrap">
        <StateFilter states={RUN_STATES} />
        <TimeFilter />
        {children}
        <span className="grow" />
        <Pruned what="Runs" before={answer.data?.pruned_before} />
        {answer.data && <Pager noun="run" total={answer.data.total} />}
      </div>
      <Loaded answer={answer}>
        {({ runs }) => (runs.length ? <RunsGrid key={offset} runs={runs} /> : <NoMatch />)}
      </Loaded>
    </>
  );
}

function NoMatch() {
  const clear = () => setParams(Object.fromEntries(FILTERS.map((name) => [name, null])));
  return (
    <Notice title="No run matches">
      <button type="button" className="button" onClick={clear}>
        Clear filters
      </button>
    </Notice>
  );
}
