import { ArrowRight } from "lucide-react";
import type { Answer, Schemas } from "../api/types";
import { nameOf } from "../model/names";
import { href, setParams } from "../shell/route";
import { Copy } from "../ui/Copy";
import { ago, moment } from "../ui/format";
import { Facts } from "../ui/Page";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Sql } from "../ui/Sql";
import { withCode } from "../ui/withCode";
import { SignChip } from "./pieces";

type Suspect = Schemas["Suspect"];

const titleOf = ({ name, column }: Pick<Suspect, "name" | "column">) => nameOf(name, column);

export function Suspects({ why, chosen }: { why: Answer<"why_by_url">; chosen: Suspect }) {
  const choose = (rank: number) =>
    setParams({ suspect: rank > 1 ? String(rank) : null, column: null, node: null, edge: null });
  return (
    <Section title="Suspects" count={why.suspects.length} note={`Since ${moment(why.since)}`}>
      <ol className="suspects">
        {why.suspects.map((each, index) => (
          <li key={index}>
            <button type="button" aria-pressed={each === chosen} onClick={() => choose(index + 1)}>
              <span className="rank">{index + 1}</span>
              <span className="row wrap">
                <span className="strong">{titleOf(each)}</span>
                {typeof each.inherits === "number" ? (
                  <span className="muted small">inherits from {each.inherits + 1}</span>
                ) : (
                  <SignChip kind={each.kind} />
                )}
              </span>
              <span className="muted small">{withCode(each.reason)}</span>
            </button>
          </li>
        ))}
      </ol>
    </Section>
  );
}

/** What speaks against one suspect. */
export function Case({ suspect, origin }: { suspect: Suspect; origin?: Suspect }) {
  const { id, column, kind, reason, evidence, since, path, query, job, run_id } = suspect;
  const tab = kind.endsWith("-change") ? { tab: "history" } : { tab: "quality", of: column };
  const link = (
    <a className="plain-link" href={href("datasets", id, tab)}>
      {tab.tab === "history" ? "Its history" : "Its metrics"}
    </a>
  );
  return (
    <Section title={titleOf(suspect)} note={link}>
      <p>{withCode(reason)}</p>
      <Facts
        of={{
          Began: `${moment(since)}, ${ago(since)}`,
          "Inherited from": origin && titleOf(origin),
          Run: run_id && (
            <a className="plain-link" href={href("runs", run_id)}>
              {job ?? run_id}
            </a>
          ),
          Job: !run_id && job,
          Evidence: evidence.length > 0 && (
            <Some of={evidence} className="evidence">
              {withCode}
            </Some>
          ),
          Path: path.length > 1 && <Steps path={path} />,
        }}
      />
      {query && (
        <>
          <div className="row">
            <h3 className="grow">Confirm it with</h3>
            <Copy text={query} what="the query" />
          </div>
          <Sql text={query} />
        </>
      )}
    </Section>
  );
}

function Steps({ path }: { path: Suspect["path"] }) {
  return (
    <ol className="steps-along" aria-label="Path">
      {path.map((step, index) => (
        <li key={index}>
          <a href={href("datasets", step.id, { tab: "quality", of: step.column })}>
            {titleOf(step)}
          </a>
          {index < path.length - 1 && (
            <>
              {step.effect === "rows" && <span className="muted small">by its rows</span>}
              <ArrowRight aria-hidden size={13} color="var(--muted)" />
            </>
          )}
        </li>
      ))}
    </ol>
  );
}
