import { usePlace, useWorked } from "../api/hooks";
import { isOffline } from "../api/offline";
import type { Schemas } from "../api/types";
import { Fold } from "../ui/Fold";
import { counted } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Refused } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { withCode } from "../ui/withCode";
import { SideBySide } from "./SideBySide";

/** Of one dataset or of all. It shows nothing where there is no live catalog to compare with. */
export function Drift({ id }: { id?: string }) {
  const enabled = usePlace().revision === undefined && !isOffline;
  const { data, error } = useWorked("drift", { name: id }, enabled);
  if (!enabled || (!error && !data?.compared)) return null;
  const drifted = data?.datasets ?? [];
  const compared = counted(data?.compared ?? 0, "dataset");
  return (
    <Section title="Drift" note="Where the code and the live database differ">
      {error && <Refused error={error} />}
      {data && !drifted.length && (
        <p className="muted">None was found{!id && ` in ${compared}`}.</p>
      )}
      <Some of={drifted} className="stack">
        {(each) => <Drifted {...each} isAlone={Boolean(id)} />}
      </Some>
    </Section>
  );
}

function Drifted(props: Schemas["DriftedDataset"] & { isAlone: boolean }) {
  const { id, name, differences, code_sql, database_sql, isAlone } = props;
  return (
    <div className="stack finding">
      {!isAlone && (
        <div className="row strong">
          <DatasetLink id={id} name={name} />
        </div>
      )}
      {differences.map((text) => (
        <p key={text}>{withCode(text)}</p>
      ))}
      {code_sql && database_sql && (
        <Fold title="SQL side by side" startsOpen={isAlone}>
          <SideBySide before={code_sql} after={database_sql} titles={["Code", "Database"]} />
        </Fold>
      )}
    </div>
  );
}
