import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { useAnswer, usePlace } from "../../api/hooks";
import { send } from "../../api/transport";
import { go, hrefWith, setParams, useRoute } from "../../shell/route";
import { number } from "../../ui/format";
import { Menu } from "../../ui/Menu";
import { Failure, Notice, Waiting } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import "./console.css";
import { Reference } from "./Reference";
import { Results } from "./Results";

const SAMPLE = `SELECT kind, count(*) AS datasets
FROM datasets
GROUP BY kind
ORDER BY datasets DESC`;
const USUAL_LIMIT = 1_000;
const LIMITS = [USUAL_LIMIT, 10_000, 100_000];
const TIMEOUT_SECONDS = 30;

/** The URL holds the query that was last run, so that it can be shared and Back returns to it. */
export function ConsolePage() {
  const { space } = usePlace();
  const { params } = useRoute();
  const sql = params.get("sql") ?? "";
  const limit = LIMITS.find((each) => String(each) === params.get("limit")) ?? USUAL_LIMIT;
  const [draft, setDraft] = useState({ of: sql, text: sql || SAMPLE });
  if (draft.of !== sql) setDraft({ of: sql, text: sql || SAMPLE });
  const editor = useRef<HTMLTextAreaElement>(null);
  const described = useAnswer("query_tables", {}).data;
  const answer = useQuery({
    queryKey: ["(console)", space, sql, limit],
    queryFn: async () => {
      const began = performance.now();
      const result = await send("query", space, { sql, limit, timeout: TIMEOUT_SECONDS });
      return { ...result, seconds: (performance.now() - began) / 1000 };
    },
    enabled: sql !== "",
    gcTime: 0,
  });

  function run(text: string) {
    setDraft({ of: sql, text });
    if (text !== sql) go(hrefWith({ sql: text }));
    else if (text) void answer.refetch({ cancelRefetch: false });
  }

  function insert(word: string) {
    const area = editor.current;
    if (!area) return;
    area.setRangeText(word, area.selectionStart, area.selectionEnd, "end");
    setDraft({ of: sql, text: area.value });
    area.focus();
  }

  function onKey(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run(draft.text);
  }

  const actions = (
    <>
      <Menu label="Examples" align="end">
        {described?.examples.map((each) => (
          <button
            key={each.name}
            type="button"
            className="menu-item console-example"
            onClick={() => run(each.sql)}
          >
            {each.title}
          </button>
        ))}
      </Menu>
      <select
        className="input"
        aria-label="Most rows"
        value={limit}
        onChange={(event) => setParams({ limit: event.target.value })}
      >
        {LIMITS.map((each) => (
          <option key={each} value={each}>
            {number(each)} rows
          </option>
        ))}
      </select>
      <button
        type="button"
        className="button primary"
        aria-keyshortcuts="Control+Enter"
        disabled={!draft.text.trim()}
        onClick={() => run(draft.text)}
      >
        <Play aria-hidden size={14} /> Run
      </button>
    </>
  );
  return (
    <Page
      title="SQL console"
      marks={<span className="muted">Read-only, in SQLite's SQL.</span>}
      actions={actions}
    >
      <div className="console">
        <div className="console-work">
          <textarea
            ref={editor}
            aria-label="SQL"
            placeholder="SELECT name, kind FROM datasets"
            spellCheck={false}
            autoCapitalize="off"
            value={draft.text}
            onChange={(event) => setDraft({ of: sql, text: event.target.value })}
            onKeyDown={onKey}
          />
          <section className="console-results" aria-label="Result">
            {answer.isFetching ? (
              <Waiting />
            ) : answer.error ? (
              <Failure error={answer.error} />
            ) : answer.data ? (
              <Results {...answer.data} limit={limit} />
            ) : (
              <Notice title="Ask the graph anything">
                <p className="muted">
                  Press <kbd>Ctrl Enter</kbd> to run the query, or pick an example.
                </p>
              </Notice>
            )}
          </section>
        </div>
        <Reference tables={described?.tables ?? []} onPick={insert}>
          Times are ISO 8601 in UTC. What is not known is null.
        </Reference>
      </div>
    </Page>
  );
}
