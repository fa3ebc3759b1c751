import type { UseQueryResult } from "@tanstack/react-query";
import { LoaderCircle, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/transport";
import { withCode } from "./withCode";

export function Notice({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="notice">
      <h2>{title}</h2>
      {typeof children === "string" ? <p className="muted">{children}</p> : children}
    </div>
  );
}

export function Waiting() {
  return (
    <div className="notice muted" role="status" aria-label="Loading">
      <LoaderCircle aria-hidden size={20} className="spinning" />
    </div>
  );
}

export function Failure({ error }: { error: Error }) {
  const refusal = error instanceof ApiError ? error.refusal : undefined;
  return (
    <div className="notice" role="alert">
      <TriangleAlert aria-hidden size={20} color="var(--red)" />
      <h2>{error.message}</h2>
      <p className="muted">{withCode([refusal?.hint, refusal?.candidates.join(", ")].join(" "))}</p>
    </div>
  );
}

interface LoadedProps<Data> {
  answer: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}

/** Shows an answer once it has come, and until then why it has not. */
export function Loaded<Data>({ answer, children }: LoadedProps<Data>) {
  if (answer.data !== undefined) return children(answer.data);
  return answer.error ? <Failure error={answer.error} /> : <Waiting />;
}

export const Notes = ({ of }: { of: string[] }) =>
  of.map((note) => (
    <p key={note} className="muted">
      {withCode(note)}
    </p>
  ));

export function Refused({ error }: { error: Error }) {
  const hint = error instanceof ApiError ? error.refusal.hint : "";
  return (
    <p className="trouble" role="alert">
      {withCode(`${error.message} ${hint ?? ""}`)}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children: string }) {
  return (
    <div className="panel">
      <Notice title={title}>
        <p className="muted">{withCode(children)}</p>
      </Notice>
    </div>
  );
}
