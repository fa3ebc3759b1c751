import type { Schemas } from "../../api/types";
import { LastRun } from "../../pages/runs/LastRun";
import { href } from "../../shell/route";
import { NONE } from "../../ui/cells";
import { Fold } from "../../ui/Fold";
import { counted, spoken } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { DatasetLink } from "../../ui/links";
import { Middle } from "../../ui/Middle";
import { Loaded } from "../../ui/Notice";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";
import { Chip, StateIcon } from "../../ui/states";
import { withCode } from "../../ui/withCode";
import { Gaps } from "../Gaps";
import { MarkList } from "./marks";
import { MarksPanel } from "./MarksPanel";
import { groundsOf, useTrust, VerdictChip, type Trust } from "./TrustInShort";

const ORIGIN_COLOURS: Record<string, string> = {
  authoritative: "green",
  upload: "red",
  seed: "yellow",
  cycle: "yellow",
};
const listed = (names: string[]) => (names.length ? <Middle text={names.join(", ")} /> : NONE);
const CHAIN: GridColumn<Schemas["CustodyHop"]>[] = [
  { title: "Steps up", width: "60px", isNumber: true, cell: (hop) => hop.depth },
  {
    title: "Dataset",
    width: "minmax(0, 3fr)",
    cell: (hop) => (
      <>
        <DatasetLink id={hop.id} name={hop.name} tab="trust" />
        <MarkList marks={hop.marks} />
      </>
    ),
  },
  { title: "Made by", width: "minmax(0, 2fr)", cell: (hop) => listed(hop.jobs) },
  { title: "Owner", width: "minmax(0, 1.4fr)", cell: (hop) => listed(hop.owners) },
  {
    title: "Last run",
    width: "130px",
    cell: ({ last_run }) => (
      <>
        {last_run && <StateIcon state={last_run.state} />}
        <LastRun run={last_run} />
      </>
    ),
  },
];

export function TrustTab({ id }: { id: string }) {
  return (
    <Loaded answer={useTrust(id)}>
      {(trust) => (
        <>
          <div className="trust-panels">
            <Verdict trust={trust} />
            <MarksPanel trust={trust} />
          </div>
          <Section title="Where its paths end" count={trust.origins.length}>
            <Some of={trust.origins} first={6} className="entries flush">
              {({ id, name, kind, reason }) => (
                <div className="told">
                  <Chip colour={ORIGIN_COLOURS[kind]}>{spoken(kind)}</Chip>
                  <div className="entry filling">
                    <DatasetLink id={id} name={name} tab="trust" />
                    <span className="muted small">{withCode(reason)}</span>
                  </div>
                </div>
              )}
            </Some>
          </Section>
          <Section title="Chain of custody" count={trust.chain.length} isBare>
            <Grid
              label="Chain of custody"
              rows={trust.chain}
              columns={CHAIN}
              maxHeight={500}
              minWidth={860}
            />
          </Section>
          <Gaps of={trust.gaps} />
        </>
      )}
    </Loaded>
  );
}

function Verdict({ trust }: { trust: Trust }) {
  const report = (
    <a className="plain-link" href={href("reports", "trust", { name: trust.id })}>
      As a report
    </a>
  );
  return (
    <Section title="Verdict" note={report}>
      <p className="row trust-verdict">
        <VerdictChip of={trust.verdict} />
        {groundsOf(trust)}
      </p>
      <ul className="entries">
        {trust.answers.map((each) => (
          <li key={each.question}>
            <Reason {...each} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Reason({ question, state, reason, findings }: Schemas["TrustAnswer"]) {
  return (
    <div className="trust-reason">
      <VerdictChip of={state} />
      <strong className="strong">{spoken(question.replaceAll("-", " "))}</strong>
      <div className="entry">
        <p>{withCode(reason)}</p>
        {findings.length > 1 && (
          <Fold title={counted(findings.length, "finding")}>
            <Some of={findings} className="evidence small">
              {({ id, name, column, message }) => (
                <>
                  <DatasetLink {...{ id, name, column }} tab="trust" />
                  <span className="muted">{withCode(message)}</span>
                </>
              )}
            </Some>
          </Fold>
        )}
      </div>
    </div>
  );
}
