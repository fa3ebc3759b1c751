import { useState, type FormEvent } from "react";
import { useAnswer, useEdit, usePlace } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { href } from "../../shell/route";
import { Copy } from "../../ui/Copy";
import { Choice, Remove, TextField } from "../../ui/fields";
import { moment } from "../../ui/format";
import { Loaded, Refused } from "../../ui/Notice";
import { Facts } from "../../ui/Page";
import { Chip } from "../../ui/states";
import { Tracking } from "./Tracking";

type Access = Answer<"view_access">;

const KINDS = ["Person", "Team"];

export function SharingTab({ id }: { id: string }) {
  const columns = useAnswer("view", { name: id }).data?.columns ?? [];
  return (
    <Loaded answer={useAnswer("view_access", { name: id })}>
      {(access) => (
        <div className="panels stretched">
          <Shares {...access} />
          <Connecting name={access.name} />
          <Suspension {...access} />
          <section className="panel stack" aria-label="Row tracking">
            <h2>Row tracking</h2>
            <Tracking id={id} columns={columns} />
          </section>
        </div>
      )}
    </Loaded>
  );
}

function Shares({ id, shares }: Access) {
  const { canEdit } = usePlace();
  const [kind, setKind] = useState("Person");
  const [whom, setWhom] = useState("");
  const [sharing, unsharing] = [useEdit("share_view"), useEdit("unshare_view")];
  const error = sharing.error ?? unsharing.error;

  function share(event: FormEvent) {
    event.preventDefault();
    const body = { name: id, [kind === "Team" ? "team" : "user"]: whom.trim() };
    sharing.mutate(body, { onSuccess: () => setWhom("") });
  }

  return (
    <section className="panel stack" aria-label="Shared with">
      <h2>Shared with</h2>
      {!shares.length && (
        <p className="muted">
          Nobody yet. Where the gateway asks for a token, people see only what was shared with them.
        </p>
      )}
      {shares.map((each) => (
        <div key={`${each.kind} ${each.name}`} className="row">
          <strong className="cut">{each.name}</strong>
          <Chip>{each.kind === "team" ? "Team" : "Person"}</Chip>
          <span className="muted small grow cut">
            by {each.by} · {moment(each.since)}
          </span>
          {canEdit && (
            <Remove
              what={each.name}
              onClick={() => unsharing.mutate({ name: id, [each.kind]: each.name })}
            />
          )}
        </div>
      ))}
      {canEdit && (
        <form className="fields" onSubmit={share}>
          <Choice label="Share with a" options={KINDS} value={kind} onChange={setKind} />
          <TextField label="Name" required value={whom} onChange={setWhom} />
          <button className="button" disabled={sharing.isPending}>
            Share
          </button>
        </form>
      )}
      {error && <Refused error={error} />}
    </section>
  );
}

function Suspension({ id, name, suspension }: Access) {
  const { canEdit } = usePlace();
  const [reason, setReason] = useState("");
  const [suspending, resuming] = [useEdit("suspend_view"), useEdit("resume_view")];
  const error = suspension ? resuming.error : suspending.error;

  function suspend(event: FormEvent) {
    event.preventDefault();
    suspending.mutate({ name: id, reason }, { onSuccess: () => setReason("") });
  }

  return (
    <section className="panel stack" aria-label="Suspension">
      <h2>Suspension</h2>
      {suspension ? (
        <div className="callout row wrap" data-tone="bad">
          <p className="grow">
            {suspension.dataset === name
              ? "Suspended"
              : `It reads ${suspension.dataset}, suspended`}{" "}
            by {suspension.by} on {moment(suspension.since)}. {suspension.reason}
          </p>
          {suspension.dataset !== name ? (
            <a
              className="button"
              href={href("datasets", `${suspension.dataset} in lineal`, { tab: "sharing" })}
            >
              Go there
            </a>
          ) : (
            canEdit && (
              <button
                type="button"
                className="button"
                onClick={() => resuming.mutate({ name: id })}
              >
                Resume
              </button>
            )
          )}
        </div>
      ) : (
        <p className="muted">
          Not suspended. A suspension at once stops all queries of it and of the datasets on top of
          it. Its shares stay.
        </p>
      )}
      {canEdit && !suspension && (
        <form className="fields" onSubmit={suspend}>
          <TextField label="Reason" placeholder="Optional" value={reason} onChange={setReason} />
          <button className="button" disabled={suspending.isPending}>
            Suspend
          </button>
        </form>
      )}
      {error && <Refused error={error} />}
    </section>
  );
}

function Connecting({ name }: { name: string }) {
  const { space } = usePlace();
  const query = `SELECT * FROM \`${name.replaceAll("`", "``")}\``;
  return (
    <section className="panel stack" aria-label="How to connect">
      <h2>How to connect</h2>
      <p className="muted">
        Tableau, Power BI, Qlik, Excel and SQL tools connect to the gateway as to MySQL. Start it in
        the project's folder with{" "}
        <code>lineal gateway{space !== "default" && ` --space ${space}`}</code>.
      </p>
      <Facts
        of={{
          "Host and port": "As the gateway prints them",
          Database: <code>lineal</code>,
          Password: "Your Lineal token, over TLS. None on loopback",
        }}
      />
      <div className="row">
        <code className="grow cut">{query}</code>
        <Copy text={query} what="the query" />
      </div>
    </section>
  );
}
