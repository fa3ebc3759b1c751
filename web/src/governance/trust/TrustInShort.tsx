import { CircleCheck, CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import { useAnswer } from "../../api/hooks";
import type { Answer, Schemas } from "../../api/types";
import { useDrawnRevision } from "../../model/world";
import { href } from "../../shell/route";
import { spoken } from "../../ui/format";
import { Refused } from "../../ui/Notice";
import { Chip } from "../../ui/states";

export type Trust = Answer<"trust_by_url">;

const [GOOD, DOUBTFUL, BAD] = [
  { colour: "green", Icon: CircleCheck },
  { colour: "yellow", Icon: TriangleAlert },
  { colour: "red", Icon: CircleX },
];
const LOOKS = {
  ...{ trusted: GOOD, caution: DOUBTFUL, untrusted: BAD },
  ...{ pass: GOOD, warn: DOUBTFUL, fail: BAD },
  unknown: { colour: "muted", Icon: CircleHelp },
};

export function VerdictChip({ of }: { of: Schemas["TrustVerdict"] | Schemas["TrustState"] }) {
  const { colour, Icon } = LOOKS[of];
  return (
    <Chip colour={colour}>
      <Icon aria-hidden size={12} />
      {spoken(of)}
    </Chip>
  );
}

/** Runs and checks change it without a new revision, so it is asked each time that it is shown. */
export function useTrust(name: string) {
  const query = { name, as_of: useDrawnRevision()?.toString(), revision: undefined };
  return useAnswer("trust_by_url", query, { fresh: true });
}

/** The summary begins with the verdict, which the chip says already. */
export const groundsOf = ({ summary, verdict }: Trust) =>
  summary.replace(`${spoken(verdict)}. `, "");

export function TrustInShort({ id }: { id: string }) {
  const { data, error } = useTrust(id);
  if (!data) return error ? <Refused error={error} /> : <span className="muted">Judging…</span>;
  const first = ["fail", "warn", "unknown"]
    .flatMap((state) => data.answers.filter((each) => each.state === state))
    .at(0);
  return (
    <a className="trust-short" href={href("datasets", id, { tab: "trust" })}>
      <VerdictChip of={data.verdict} />
      <span className="muted small">
        {data.verdict === "trusted" ? groundsOf(data) : first?.reason.replaceAll("`", "")}
      </span>
    </a>
  );
}
