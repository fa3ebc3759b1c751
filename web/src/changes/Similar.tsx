import { useWorked } from "../api/hooks";
import type { Body } from "../api/types";
import { counted } from "../ui/format";
import { DatasetLink } from "../ui/links";
import { Loaded, Notice } from "../ui/Notice";
import { Chip } from "../ui/states";
import { withCode } from "../ui/withCode";
import "./changes.css";

export function Similar({ to }: { to: Body<"similar"> }) {
  const answer = useWorked("similar", to);
  return (
    <Loaded answer={answer}>
      {({ matches, compared }) =>
        matches.length ? (
          <ul className="stack" aria-label={`Similar ${compared}`}>
            {matches.map(({ id, name, score, reasons, file, downstream }) => (
              <li key={id} className="panel stack finding">
                <div className="row wrap">
                  <span className="row strong">
                    <DatasetLink id={id} name={name} />
                  </span>
                  <Chip colour="accent">{Math.round(score * 100)}% alike</Chip>
                  <span className="muted small titled-note">
                    {[file, `${counted(downstream, "dataset")} below it`]
                      .filter(Boolean)
                      .join(" · ")}
                  </span>
                </div>
                {reasons.map((reason) => (
                  <p key={reason} className="muted">
                    {withCode(reason)}
                  </p>
                ))}
              </li>
            ))}
          </ul>
        ) : (
          <Notice title="Nothing is similar">Nothing shares its sources, columns or logic.</Notice>
        )
      }
    </Loaded>
  );
}
