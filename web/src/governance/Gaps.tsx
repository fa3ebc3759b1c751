import type { Schemas } from "../api/types";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { withCode } from "../ui/withCode";

export function Gaps({ of }: { of: Schemas["Gap"][] }) {
  if (!of.length) return null;
  return (
    <Section title="What could hide more" count={of.length}>
      <Some of={of} first={5} className="bullets">
        {({ message, hint, dataset, file, line }) => {
          const place = file ? [file, line].filter(Boolean).join(":") : dataset;
          return (
            <>
              {place && !message.includes(place) && <span className="strong">{place}: </span>}
              {withCode(message)} <span className="muted">{withCode(hint)}</span>
            </>
          );
        }}
      </Some>
    </Section>
  );
}
