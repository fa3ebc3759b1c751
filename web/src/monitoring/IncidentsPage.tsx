import { useAnswer } from "../api/hooks";
import type { Answer, Schemas } from "../api/types";
import { useWorld } from "../model/world";
import { href, useRoute } from "../shell/route";
import { When } from "../ui/cells";
import { setFilter } from "../ui/filters";
import { counted, number, spoken } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Segmented } from "../ui/Segmented";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import { IncidentChip, kindName } from "./pieces";
import { Slas } from "./Slas";

const STATES = ["unresolved", "open", "acknowledged", "muted", "resolved", "all"];
const MOST_LISTED = 200;

export function IncidentsPage() {
  const { params } = useRoute();
  const state = STATES.find((each) => each === params.get("state")) ?? "unresolved";
  const dataset = useWorld().atlas.datasets.get(params.get("dataset") ?? "");
  const query = { state, name: dataset?.id, limit: MOST_LISTED };
  const answer = useAnswer("incidents", query, { live: true, steady: true });
  const judged = answer.data?.judged;
  const marks = judged && (
    <span className="muted">
      Monitoring last looked <When time={judged} />
    </span>
  );
  return (
    <Page title="Incidents" marks={marks}>
      <div className="page-body">
        <div className="row wrap history-parts">
          <Segmented
            label="State"
            value={state}
            options={STATES.map((each) => [each, spoken(each)] as const)}
            onChange={(each) => setFilter("state", each)}
          />
          {dataset && (
            <button type="button" className="button on" onClick={() => setFilter("dataset", "")}>
              Reaching {dataset.name} ×
            </button>
          )}
        </div>
        <Loaded answer={answer}>{(found) => <Listed {...found} state={state} />}</Loaded>
        {!dataset && <Slas />}
      </div>
    </Page>
  );
}

function Listed({ incidents, total, judged, state }: Answer<"incidents"> & { state: string }) {
  if (!incidents.length)
    return (
      <div className="panel">
        <Notice title={state === "all" ? "No incidents" : `No ${state} incidents`}>
          <p className="muted">
            Failed runs, breached SLAs, violated contracts, anomalies and unexpected changes show
            here, as one incident for each cause.{" "}
            {!judged && withCode("Monitoring has not looked yet: `lineal monitor` does so now.")}
          </p>
        </Notice>
      </div>
    );
  return (
    <section className="panel titled incidents" aria-label="Incidents">
      <Some of={incidents} first={20} className="entries flush">
        {(each) => <Summary {...each} />}
      </Some>
      {total > incidents.length && (
        <p className="muted small">
          These are the newest {incidents.length} of {number(total)}.
        </p>
      )}
    </section>
  );
}

function Summary(incident: Schemas["IncidentSummary"]) {
  const { id, state, kind, title, opened, signals, datasets, reports, owners } = incident;
  const reach = [datasets && counted(datasets, "dataset"), reports && counted(reports, "report")];
  const facts = [
    counted(signals, "signal"),
    datasets + reports > 0 && `reaches ${reach.filter(Boolean).join(" and ")}`,
    owners.join(", "),
  ];
  return (
    <div className="told">
      <IncidentChip state={state} />
      <div className="entry">
        <a className="strong" href={href("incidents", String(id))}>
          <span className="muted">#{id}</span> {withCode(title)}
        </a>
        <div className="row wrap muted small">
          <Chip>{kindName(kind)}</Chip>
          <span>
            Opened <When time={opened} /> · {facts.filter(Boolean).join(" · ")}
          </span>
        </div>
      </div>
    </div>
  );
}
