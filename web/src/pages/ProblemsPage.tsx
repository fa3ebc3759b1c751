import { CircleCheck } from "lucide-react";
import { useAnswer } from "../api/hooks";
import type { Answer, Problem } from "../api/types";
import { grouped } from "../model/atlas";
import { setParams, useRoute } from "../shell/route";
import { Figures } from "../ui/Figures";
import { number, percent, spoken } from "../ui/format";
import { Loaded } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { withCode } from "../ui/withCode";
import { Page } from "../ui/Page";
import { Chip } from "../ui/states";
import { SuggestedMerges } from "./runs/SuggestedMerges";
import { useNamed } from "./runs/useNamed";

export function ProblemsPage() {
  const answer = useAnswer("problems", {});
  return (
    <Page title="Problems">
      <div className="page-body">
        <Loaded answer={answer}>{(found) => <Report {...found} />}</Loaded>
      </div>
    </Page>
  );
}

function Report({ problems, columns, partial, stale }: Answer<"problems">) {
  const named = useNamed();
  const traced = columns.derived + columns.constant;
  const computed = traced + columns.unresolved;
  return (
    <>
      <Figures
        of={[
          {
            label: "Column coverage",
            value: computed ? percent(columns.complete) : null,
            note: `${number(traced)} of ${number(computed)} computed columns`,
          },
          { label: "Unresolved columns", value: columns.unresolved, note: "With no known origin" },
          { label: "Source columns", value: columns.source, note: "Where lineage starts" },
          { label: "Partial datasets", value: partial.length, note: "With gaps in their lineage" },
        ]}
      />
      <SuggestedMerges />
      <Problems problems={problems} />
      {partial.length + stale.length > 0 && (
        <div className="panels">
          {partial.length > 0 && (
            <Section title="Partial datasets" count={partial.length}>
              <Some of={partial} className="lines columns">
                {named}
              </Some>
            </Section>
          )}
          {stale.length > 0 && (
            <Section title="Stale datasets" count={stale.length} note="Kept from an earlier scan">
              <Some of={stale} className="lines columns">
                {named}
              </Some>
            </Section>
          )}
        </div>
      )}
    </>
  );
}

const titleOf = (code: string) => spoken(code.replaceAll("-", " ")).replace(/\bsql\b/, "SQL");

function Problems({ problems }: { problems: Problem[] }) {
  const named = useNamed();
  const byCode = grouped(problems, (problem) => [problem.code]);
  const wanted = useRoute().params.get("code") ?? "";
  const code = byCode.has(wanted) ? wanted : "";
  if (!problems.length) {
    return (
      <div className="panel">
        <div className="notice">
          <CircleCheck aria-hidden size={24} color="var(--green)" />
          <h2>No problems</h2>
          <p className="muted">Everything that was scanned or reported could be resolved.</p>
        </div>
      </div>
    );
  }
  const choices = [["", problems] as const, ...byCode].sort((a, b) => b[1].length - a[1].length);
  return (
    <Section title="What could not be resolved">
      <div className="row wrap" role="group" aria-label="Kind of problem">
        {choices.map(([each, own]) => (
          <button
            key={each}
            type="button"
            className={each === code ? "button on" : "button"}
            aria-pressed={each === code}
            onClick={() => setParams({ code: each || null })}
          >
            {each ? titleOf(each) : "All"} <span className="muted">{number(own.length)}</span>
          </button>
        ))}
      </div>
      <Some key={code} of={byCode.get(code) ?? problems} first={25} className="entries">
        {(problem) => (
          <div className="entry">
            <p className="strong">{withCode(problem.message)}</p>
            {problem.hint && <p className="muted">Next step: {withCode(problem.hint)}</p>}
            <div className="row wrap small">
              <Chip colour="yellow">{titleOf(problem.code)}</Chip>
              {problem.dataset && named(problem.dataset)}
              <code className="muted">
                {[problem.file, problem.line, problem.column].filter(Boolean).join(":")}
              </code>
            </div>
          </div>
        )}
      </Some>
    </Section>
  );
}
