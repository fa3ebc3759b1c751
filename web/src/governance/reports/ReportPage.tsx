import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Megaphone } from "lucide-react";
import { useState, type FormEvent } from "react";
import { usePlace } from "../../api/hooks";
import { post } from "../../api/transport";
import { TimeButton } from "../../past/TimeBar";
import { go, hrefWith, setParams, useRoute } from "../../shell/route";
import { save } from "../../ui/files";
import { Empty, Failure, Notice, Refused, Waiting } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Tabs } from "../../ui/Tabs";
import type { Document } from "./document";
import { DocumentView } from "./DocumentView";
import { KINDS, type ReportKind } from "./kinds";
import { NoticesDialog } from "./NoticesDialog";
import { ReportForm } from "./ReportForm";
import "./reports.css";

const FORMATS = ["html", "pdf", "json"];

/** `id` is the kind, and `name` in the URL what it is about. */
export function ReportPage({ id }: { id: string }) {
  const { params } = useRoute();
  const kind = KINDS.find((each) => each.path === (id || "audit"));
  if (!kind) return <Notice title="There is no such report" />;
  const names = ["name", ...kind.fields.map((each) => each.name)];
  const asked = Object.fromEntries(
    [...params].filter(([name, text]) => text && names.includes(name)),
  );
  // A model's name means nothing to the other reports, nor theirs to it.
  const kept = kind.path === "model" ? {} : { name: asked.name };
  return (
    <Page title="Reports" actions={<TimeButton />}>
      <Tabs
        page="reports"
        tabs={KINDS.map((each) => ({ ...each, kept: each.path === "model" ? {} : kept }))}
        chosen={kind.path}
      />
      <div className="page-body report">
        <Report kind={kind} asked={asked} />
      </div>
    </Page>
  );
}

type Asked = Record<string, string>;

function Report({ kind, asked }: { kind: ReportKind; asked: Asked }) {
  const { space, revision, canEdit } = usePlace();
  const isNotifying = useRoute().params.has("notices");
  // A subject's value or a record's key is personal data. It is kept out of the URL, and so out of the history.
  const [person, setPerson] = useState<{ key: string; subject: string; count: boolean }>();
  const [round, setRound] = useState(0);
  const { name } = asked;
  const erasing =
    person && person.key === name ? { ...person, count: person.count && canEdit } : { key: name };
  const record = kind.path === "exposure" && person?.key === name ? person?.subject : undefined;
  const body = kind.path === "erasure" ? erasing : { ...asked, record };
  const route = [`reports/${kind.path}`, { space, revision }] as const;
  // Its key has no space first, so a new revision neither changes it nor counts rows again.
  const answer = useQuery({
    queryKey: ["(report)", route, body, round],
    queryFn: () => post<Document>(route[0], { ...route[1], format: "document" }, body),
    enabled: name !== undefined,
    gcTime: 0,
  });
  const saving = useMutation({
    async mutationFn(format: string) {
      const file = await post(route[0], { ...route[1], format }, body, (reply) => reply.blob());
      save(`${kind.path} ${answer.data?.subject}.${format}`, file, file.type);
    },
  });

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const typed = (field: string) => String(form.get(field) ?? "").trim();
    const [key, subject] = [typed("name"), typed("subject")];
    const count = (event.nativeEvent as SubmitEvent).submitter?.id === "count-rows";
    const fields = ["name", ...kind.fields.map((each) => each.name)];
    setPerson(subject ? { key, subject, count } : undefined);
    saving.reset();
    if (fields.every((field) => typed(field) === (asked[field] ?? ""))) setRound(round + 1);
    else go(hrefWith(Object.fromEntries(fields.map((field) => [field, typed(field) || null]))));
  }

  const actions = (
    <div className="row wrap" role="group" aria-label="Actions" aria-busy={saving.isPending}>
      {kind.path === "exposure" && canEdit && (
        <button type="button" className="button" onClick={() => setParams({ notices: "" })}>
          <Megaphone aria-hidden size={14} />
          Notify…
        </button>
      )}
      {FORMATS.map((format) => (
        <button
          key={format}
          type="button"
          className="button"
          aria-label={`Download as ${format.toUpperCase()}`}
          onClick={() => saving.isPending || saving.mutate(format)}
        >
          <Download aria-hidden size={14} />
          {format.toUpperCase()}
        </button>
      ))}
    </div>
  );
  return (
    <>
      <ReportForm {...{ kind, asked }} onSubmit={submit} />
      {saving.error && <Refused error={saving.error} />}
      {name === undefined ? (
        <Empty title={kind.question}>{kind.about}</Empty>
      ) : answer.data ? (
        <DocumentView document={answer.data} actions={actions} />
      ) : answer.error ? (
        <Failure error={answer.error} />
      ) : (
        <Waiting />
      )}
      {isNotifying && kind.path === "exposure" && canEdit && name && (
        <NoticesDialog about={asked} />
      )}
    </>
  );
}
