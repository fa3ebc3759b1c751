import { useAnswer } from "../api/hooks";
import type { Answer, Schemas } from "../api/types";
import { nameOf } from "../model/names";
import { href } from "../shell/route";
import { When } from "../ui/cells";
import { counted, moment } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Loaded, Notice } from "../ui/Notice";
import { Facts, Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import { Delivery } from "./Delivery";
import { Handling } from "./Handling";
import { NotifyButton } from "./NotifyDialog";
import { IncidentChip, kindName, SignChip } from "./pieces";

type Incident = Answer<"incident">;

export function IncidentPage({ id }: { id: string }) {
  const enabled = /^\d{1,9}$/.test(id);
  const answer = useAnswer("incident", { id: Number(id) }, { live: true, enabled });
  if (!enabled) return <Notice title="There is no such incident" />;
  return <Loaded answer={answer}>{(incident) => <Shown {...incident} />}</Loaded>;
}

function Shown(incident: Incident) {
  const { id, state, kind, title, signals, impact, muted_until, actor } = incident;
  const { log = [], deliveries = [], unreached = [] } = incident;
  const origin = signals[0]?.id && nameOf(signals[0].id, signals[0].column);
  const marks = (
    <>
      <IncidentChip state={state} />
      <Chip>{kindName(kind)}</Chip>
      <span className="muted">
        Opened <When time={incident.opened} />
        {actor && `, ${state === "open" ? "reopened" : state} by ${actor}`}
        {muted_until && ` until ${moment(muted_until)}`}
      </span>
    </>
  );
  return (
    <Page title={`Incident ${id}`} marks={marks} actions={origin && <NotifyButton of={origin} />}>
      <div className="page-body">
        <section className="panel stack" aria-label="Handling">
          <h2 className="incident-title">{withCode(title)}</h2>
          <Handling id={id} state={state} />
        </section>
        <Section title="Signals" count={signals.length}>
          <Some of={signals} first={5} className="entries">
            {(each) => <Signal signal={each} isOrigin={each === signals[0]} />}
          </Some>
        </Section>
        <div className="panels even">
          <Impact {...impact} />
          <Section title="Who is told">
            <Facts
              of={{
                Owners: impact.owners?.join(", ") || "Nobody owns what it reaches",
                Watchers: impact.watchers?.join(", "),
                "No channel": unreached.join(", "),
              }}
            />
            <Some of={deliveries} first={5} className="entries">
              {(each) => <Delivery {...each} />}
            </Some>
            {!deliveries.length && <p className="muted">No message has gone out about it.</p>}
          </Section>
        </div>
        <Section title="Log">
          <Some of={log.toReversed()}>
            {(event) => (
              <>
                <span className="muted log-time">{moment(event.at)}</span>
                <span className="grow">{withCode(event.message)}</span>
                <span className="muted line-end">{event.actor}</span>
              </>
            )}
          </Some>
        </Section>
      </div>
    </Page>
  );
}

function Signal({ signal, isOrigin }: { signal: Schemas["IncidentSignal"]; isOrigin: boolean }) {
  const { id, name, column, sign, reason, since, ongoing, evidence = [], job, run_id } = signal;
  const links = [
    ["The run", run_id && href("runs", run_id)],
    ["Metrics", id && href("datasets", id, { tab: "quality", of: column })],
    ["Why?", id && href("why", nameOf(id, column))],
  ];
  return (
    <div className="entry">
      <div className="row wrap">
        <span className="strong row">
          <DatasetLink id={id} name={name ?? job ?? ""} column={column} />
        </span>
        <SignChip kind={sign} colour={isOrigin ? "red" : "muted"} />
        {isOrigin && <Chip colour="accent">Origin</Chip>}
        {!ongoing && <Chip colour="green">Over</Chip>}
        <span className="muted small grow">
          Began <When time={since} />
        </span>
        {links.map(
          ([text, address]) =>
            address && (
              <a key={text} className="plain-link signal-link" href={address}>
                {text}
              </a>
            ),
        )}
      </div>
      <p>{withCode(reason)}</p>
      <Some of={evidence} first={4} className="bullets muted small">
        {withCode}
      </Some>
    </div>
  );
}

function Impact({ reports = [], datasets = [], truncated }: Incident["impact"]) {
  const below = [...reports, ...datasets];
  return (
    <Section title="Impact" count={below.length} note={truncated && "There is more below these"}>
      {!below.length && <p className="muted">Nothing is known to depend on it.</p>}
      <Some of={below}>
        {({ id, name, depth, owners }) => (
          <>
            <DatasetLink {...{ id, name }} />
            <span className="muted small line-end">
              {[owners.join(", "), `${counted(depth, "step")} below`].filter(Boolean).join(" · ")}
            </span>
          </>
        )}
      </Some>
    </Section>
  );
}
