import { SearchCheck } from "lucide-react";
import { useMemo } from "react";
import { useAnswer } from "../api/hooks";
import type { Answer } from "../api/types";
import { Explorer } from "../explorer/Explorer";
import type { Selection } from "../graph/selection";
import { startOf } from "../model/names";
import { useWorld } from "../model/world";
import { href, setParams, useRoute } from "../shell/route";
import { moment } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { withCode } from "../ui/withCode";
import { Aftermath } from "./Aftermath";
import { Case, Suspects } from "./Suspects";

type Why = Answer<"why_by_url">;

/** `id` is a dataset's id, `ID.column` or a name. `suspect` in the URL is the chosen one's rank. */
export function WhyPage({ id: given }: { id: string }) {
  const since = useRoute().params.get("since");
  const answer = useAnswer("why_by_url", { name: given, since }, { fresh: true });
  const { id, column } = startOf(given);
  const dataset = useWorld().atlas.datasets.get(id);
  const parts = answer.data ? [answer.data.name, answer.data.column] : [dataset?.name, column];
  const name = (answer.data || dataset ? parts : [given]).filter(Boolean).join(".");
  const actions = (
    <>
      <SinceForm key={since} since={since} />
      {dataset && (
        <a className="button" href={href("datasets", id, { tab: "quality", of: column || null })}>
          Its metrics
        </a>
      )}
    </>
  );
  return (
    <Page
      title={`Why is ${name} wrong?`}
      icon={<SearchCheck aria-hidden size={20} color="var(--accent)" />}
      actions={actions}
    >
      <Loaded answer={answer}>{(why) => <Findings why={why} />}</Loaded>
    </Page>
  );
}

function SinceForm({ since }: { since: string | null }) {
  const ask = (form: FormData) =>
    setParams({ since: String(form.get("since")).trim() || null, suspect: null });
  return (
    <form className="row" action={ask}>
      <label className="row muted small">
        Still right at
        <input
          className="input since"
          name="since"
          defaultValue={since ?? ""}
          placeholder="2d, a date or a revision"
        />
      </label>
      <button className="button">Look</button>
    </form>
  );
}

function Findings({ why }: { why: Why }) {
  const { suspects, symptoms, gaps = [] } = why;
  const rank = Number(useRoute().params.get("suspect"));
  const chosen = suspects[rank - 1] ?? suspects[0];
  const selection = useMemo(
    (): Selection => ({
      ids: new Set(suspects.flatMap((each) => each.path.map((step) => step.id))),
      focus: chosen?.path.at(-1)?.id,
      trail: chosen?.path,
    }),
    [suspects, chosen],
  );
  return (
    <>
      {chosen && (
        <div className="why-graph">
          <Explorer name={`why ${why.name}`} selection={selection} />
        </div>
      )}
      <div className="page-body" tabIndex={0} role="group" aria-label="Findings">
        {symptoms.length > 0 && (
          <p>
            <span className="muted">Its own figures: </span>
            {withCode(symptoms.join(" "))}
          </p>
        )}
        {chosen ? (
          <div className="suspicion">
            <Suspects why={why} chosen={chosen} />
            <Case suspect={chosen} origin={suspects[chosen.inherits ?? -1]} />
          </div>
        ) : (
          <Notice title="No suspect was found">
            {`Nothing that feeds it has shown a fault or a change since ${moment(why.since)}. If it has been wrong for longer, say when it was last right.`}
          </Notice>
        )}
        <Aftermath {...why} />
        {gaps.length > 0 && (
          <Section title="What could hide the cause">
            <Some of={gaps} className="bullets">
              {withCode}
            </Some>
          </Section>
        )}
      </div>
    </>
  );
}
