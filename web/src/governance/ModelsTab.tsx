import { FileCheck, ShieldAlert } from "lucide-react";
import { useAnswer } from "../api/hooks";
import type { Schemas } from "../api/types";
import { nameOf } from "../model/names";
import { SignChip } from "../monitoring/pieces";
import { href } from "../shell/route";
import { cut, NONE, When } from "../ui/cells";
import { counted, spoken } from "../ui/format";
import { Grid, type GridColumn } from "../ui/Grid";
import { DatasetLink } from "../ui/links";
import { Empty, Loaded } from "../ui/Notice";
import { Facts } from "../ui/Page";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import { TagChip } from "./tags/chips";
import { standingOf } from "./tags/standing";

type Summary = Schemas["ModelSummary"];

export function ModelsTab() {
  return (
    <Loaded answer={useAnswer("models", {}, { fresh: true })}>
      {({ models }) =>
        models.length ? (
          <Some of={models} className="stack">
            {(each) => <Model {...each} />}
          </Some>
        ) : (
          <Empty title="No models">
            Models come from training runs in events, from `record_training` in Python, or from
            YAML.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Model(model: Summary) {
  const { id, name, owners, risk_class, versions, version_count, feature_sets, risks } = model;
  const personal = model.personal_data.length > 0 && (
    <Some of={model.personal_data} first={6} className="lines personal">
      {({ tag, masked, certain, name, column }) => (
        <>
          <TagChip held={{ tag, standing: standingOf({ inherited: true, masked }, certain) }} />
          {nameOf(name, column)}
          {masked && <span className="muted small">masked</span>}
        </>
      )}
    </Some>
  );
  return (
    <section className="panel stack" aria-label={name}>
      <div className="row wrap">
        <h2 className="row">
          <DatasetLink id={id} name={name} tab="lineage" />
        </h2>
        {risks.length > 0 && (
          <Chip colour="red">
            <ShieldAlert aria-hidden size={12} />
            At risk
          </Chip>
        )}
        <a className="button line-end" href={href("reports", "model", { name: id })}>
          <FileCheck aria-hidden size={14} />
          Traceability report
        </a>
      </div>
      <Facts
        of={{
          Owners: owners.join(", "),
          "Risk class": risk_class && spoken(risk_class),
          "Feature sets": feature_sets.join(", "),
          "Personal data": personal || (
            <span className="muted">No tag of it is known to arrive</span>
          ),
          "At risk from": risks.length > 0 && (
            <Some of={risks} first={4} className="evidence">
              {(each) => <Risk {...each} />}
            </Some>
          ),
          Versions: !versions.length && <span className="muted">No training is recorded</span>,
        }}
      />
      {versions.length > 0 && (
        <Grid
          label={`Versions of ${name}`}
          rows={versions}
          columns={versionsOf(id)}
          maxHeight={230}
        />
      )}
      {version_count > versions.length && (
        <p className="muted small">
          These are the newest {versions.length} of {counted(version_count, "version")}.
        </p>
      )}
    </section>
  );
}

function Risk({
  sign,
  name,
  column,
  reason,
  since,
  trained_during,
  incident,
}: Schemas["ModelRisk"]) {
  return (
    <>
      <SignChip kind={sign} /> <span className="strong">{nameOf(name, column)}</span>{" "}
      {withCode(reason)}{" "}
      <span className="muted">
        Began <When time={since} />.{" "}
        {trained_during.length > 0 && `Trained meanwhile: ${trained_during.join(", ")}. `}
      </span>
      {incident !== null && (
        <a className="plain-link" href={href("incidents", String(incident))}>
          Incident #{incident}
        </a>
      )}
    </>
  );
}

function pairs(values: Record<string, string | number>) {
  const short = (value: string | number) =>
    typeof value === "number" ? +value.toPrecision(5) : value;
  const text = Object.entries(values)
    .map(([name, value]) => `${name} ${short(value)}`)
    .join(", ");
  return text ? cut(text) : NONE;
}

const versionsOf = (id: string): GridColumn<Schemas["ModelVersion"]>[] => [
  {
    title: "Version",
    width: "110px",
    cell: ({ version }) => (
      <a
        className="link-button"
        aria-label={`Report on version ${version}`}
        href={href("reports", "model", { name: id, version })}
      >
        <span className="cut">{version}</span>
      </a>
    ),
  },
  {
    title: "Trained",
    width: "120px",
    cell: ({ trained }) => <When time={trained} />,
  },
  {
    title: "Run",
    cell: ({ job, run_id }) =>
      run_id ? (
        <a href={href("runs", run_id)}>
          <span className="cut">{job ?? run_id}</span>
        </a>
      ) : (
        NONE
      ),
  },
  { title: "Metrics", cell: ({ metrics }) => pairs(metrics) },
  { title: "Parameters", cell: ({ parameters }) => pairs(parameters) },
];
