import { ArrowRight } from "lucide-react";
import { useAnswer, useEdit, usePlace } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { spoken } from "../../ui/format";
import { Refused } from "../../ui/Notice";
import { Section } from "../../ui/Section";
import { Some } from "../../ui/Some";

type Merge = Answer<"merges">["suggested"][number];

export function SuggestedMerges() {
  const suggested = useAnswer("merges", {}).data?.suggested ?? [];
  if (!suggested.length) return null;
  return (
    <Section
      title="Suggested merges"
      count={suggested.length}
      note="Two names that may be one dataset"
    >
      <Some of={suggested} first={5} className="entries">
        {(each) => <Suggestion key={`${each.name} ${each.into}`} {...each} />}
      </Some>
    </Section>
  );
}

function Suggestion({ name, into, reason }: Merge) {
  const [merge, dismiss] = [useEdit("merge"), useEdit("unmerge")];
  const isBusy = merge.isPending || dismiss.isPending;
  const error = merge.error ?? dismiss.error;
  return (
    <div className="row">
      <div className="entry grow">
        <div className="row wrap strong">
          <span>{name}</span>
          <ArrowRight role="img" aria-label="into" size={14} />
          <span>{into}</span>
        </div>
        <p className="muted">{spoken(reason)}.</p>
        {error && <Refused error={error} />}
      </div>
      {usePlace().canEdit && (
        <>
          <button
            type="button"
            className="button quiet"
            disabled={isBusy}
            onClick={() => dismiss.mutate({ name, other: into })}
          >
            Dismiss
          </button>
          <button
            type="button"
            className="button"
            disabled={isBusy}
            onClick={() => merge.mutate({ name, into })}
          >
            Merge
          </button>
        </>
      )}
    </div>
  );
}
