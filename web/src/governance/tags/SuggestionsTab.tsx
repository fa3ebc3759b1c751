import { useAnswer, useEdit, usePlace } from "../../api/hooks";
import type { Schemas } from "../../api/types";
import { nameOf } from "../../model/names";
import { DatasetLink } from "../../ui/links";
import { Empty, Loaded, Refused } from "../../ui/Notice";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";
import { Chip } from "../../ui/states";
import { withCode } from "../../ui/withCode";

const DISMISSAL = { state: "stopped", reason: "The suggestion was dismissed." } as const;

export function SuggestionsTab() {
  const answer = useAnswer("suggest_tags", {});
  const edit = useEdit("tag");
  const { canEdit } = usePlace();
  function row({ id, name, column, type, tag, reason }: Schemas["TagSuggestion"]) {
    const button = (verb: string, override = {}) => (
      <button
        type="button"
        className="button"
        aria-label={`${verb} ${tag} for ${name}.${column}`}
        onClick={() =>
          edit.isPending || edit.mutate({ name: nameOf(id, column), tag, ...override })
        }
      >
        {verb}
      </button>
    );
    return (
      <div className="row wrap">
        <div className="entry entry-title">
          <div className="row">
            <DatasetLink {...{ id, name, column }} />
            <code className="muted cut">{type?.toLowerCase()}</code>
          </div>
          <span className="muted small">{withCode(reason)}</span>
        </div>
        <Chip>{tag}</Chip>
        {canEdit && button("Accept")}
        {canEdit && button("Dismiss", DISMISSAL)}
      </div>
    );
  }
  return (
    <>
      {edit.error && <Refused error={edit.error} />}
      <Loaded answer={answer}>
        {({ suggestions }) =>
          suggestions.length ? (
            <Section
              title="Likely personal data"
              count={suggestions.length}
              note={
                <span role="status">
                  {edit.data?.message ??
                    "Judged by names and types. None applies until it is accepted."}
                </span>
              }
            >
              <Some of={suggestions} first={30} className="entries">
                {row}
              </Some>
            </Section>
          ) : (
            <Empty title="No suggestions">
              No untagged column has a name or type that suggests personal data.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
