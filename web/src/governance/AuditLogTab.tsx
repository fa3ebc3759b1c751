import { useMutation, useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import type { FormEvent } from "react";
import { usePlace } from "../api/hooks";
import { send } from "../api/transport";
import type { Answer, Schemas } from "../api/types";
import { nameOf, startOf } from "../model/names";
import { useWorld } from "../model/world";
import { useRoute } from "../shell/route";
import { Copy } from "../ui/Copy";
import { setFilter, TimeFilter } from "../ui/filters";
import { counted, moment, spoken } from "../ui/format";
import { Empty, Loaded, Notes, Refused } from "../ui/Notice";
import { PAGE_SIZE, Pager, useOffset } from "../ui/Pager";
import { NeedsRole, useHasRole } from "../ui/roles";
import { Chip } from "../ui/states";

const FILTERS = { actor: "Who, exactly", action: "Action, such as export" };

export function AuditLogTab() {
  if (!useHasRole("admin")) return <NeedsRole action="Reading the audit log" needed="admin" />;
  return (
    <>
      <Verifying />
      <Entries />
    </>
  );
}

function Verifying() {
  const { space } = usePlace();
  const verifying = useMutation({
    mutationFn: (anchor: string) => send("verify_audit_log", space, anchor ? { anchor } : {}),
  });
  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    verifying.mutate(String(new FormData(event.currentTarget).get("anchor")).trim());
  }
  return (
    <section className="panel stack" aria-label="Verification">
      <form className="row wrap" onSubmit={submit}>
        <input
          className="input note"
          name="anchor"
          aria-label="Anchor"
          placeholder="The anchor of an earlier check (optional)"
        />
        <button className="button primary" disabled={verifying.isPending}>
          <ShieldCheck aria-hidden size={14} />
          Verify
        </button>
      </form>
      {verifying.error && <Refused error={verifying.error} />}
      {verifying.data && <Verdict {...verifying.data} />}
    </section>
  );
}

function Verdict({
  intact,
  entries,
  anchor,
  findings,
  checked,
  notes,
}: Answer<"verify_audit_log">) {
  return (
    <>
      <p className="callout" data-tone={intact ? "good" : "bad"} role="status">
        {intact
          ? `No tampering was found in ${counted(entries, "entry", "entries")}.`
          : "The log is not intact."}{" "}
        Checked: {checked.join(", ")}.
      </p>
      <ul className="bullets">
        {findings.map(({ message }) => (
          <li key={message}>{message}</li>
        ))}
      </ul>
      {anchor && (
        <div className="row wrap">
          <span className="muted">Keep this anchor elsewhere:</span>
          <code className="toned grow">{anchor}</code>
          <Copy text={anchor} what="the anchor" />
        </div>
      )}
      <Notes of={notes} />
    </>
  );
}

function Entries() {
  const { space } = usePlace();
  const { params } = useRoute();
  const [actor, action, since] = ["actor", "action", "since"].map((name) => params.get(name));
  const body = { actor, action, since, limit: PAGE_SIZE, offset: useOffset() };
  const answer = useQuery({
    queryKey: [space, "audit_log", body],
    queryFn: () => send("audit_log", space, body),
    staleTime: 0,
    placeholderData: (last) => last,
  });
  return (
    <>
      <div className="row wrap">
        {Object.entries(FILTERS).map(([name, label]) => (
          <input
            key={name}
            className="input"
            type="search"
            aria-label={label}
            placeholder={label}
            defaultValue={params.get(name) ?? ""}
            onChange={(event) => setFilter(name, event.target.value.trim())}
          />
        ))}
        <TimeFilter />
        <span className="grow" />
        {answer.data && <Pager noun="entry" plural="entries" total={answer.data.total} />}
      </div>
      <Loaded answer={answer}>
        {({ entries }) =>
          entries.length ? (
            <div className="wrapping-table" tabIndex={0} role="group" aria-label="Entries">
              <table>
                <thead>
                  <tr>
                    {["No.", "When", "Who", "Action", "What", "Revision"].map((heading) => (
                      <th key={heading}>{heading}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {entries.map((each, index) => (
                    <Entry key={index} {...each} />
                  ))}
                </tbody>
              </table>
            </div>
          ) : (
            <Empty title="No entries">No change or export fits these filters.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Entry(entry: Schemas["AuditEntry"]) {
  const { number, time, actor, actor_is, action, subject, details, reported, revision } = entry;
  const { summary, ...others } = details;
  const { id, column } = startOf(subject);
  const dataset = useWorld().atlas.datasets.get(id);
  const told = Object.entries(others).filter(([, value]) => String(value ?? "") !== "");
  return (
    <tr>
      <td className="muted">{number}</td>
      <td>
        {time ? (
          <time dateTime={time} title={time}>
            {moment(time)}
          </time>
        ) : (
          "Damaged"
        )}
      </td>
      <td>
        {actor} {actor_is !== "authenticated" && <Chip>{actor_is}</Chip>}
      </td>
      <td>
        {spoken(action)} {reported && <Chip>reported</Chip>}
      </td>
      <td className="long">
        {typeof summary === "string" ? summary : dataset ? nameOf(dataset.name, column) : subject}
        <div className="muted small">
          {told.map(([name, value]) => `${name}: ${[value].flat().join(", ")}`).join(" · ")}
        </div>
      </td>
      <td>{revision}</td>
    </tr>
  );
}
