import { useAnswer } from "../../api/hooks";
import type { Query } from "../../api/types";
import { useRoute } from "../../shell/route";
import { counted, number } from "../../ui/format";

/** The server's answer to the URL's filters. */
export function useBrowsed(more: Query<"browse">) {
  const { params } = useRoute();
  const facets = ["source", "type", "owner", "tag"].map((name) => [name, params.getAll(name)]);
  const range = { first: params.get("first") ?? "", last: params.get("last") ?? "" };
  const query = { ...(Object.fromEntries(facets) as Query<"browse">), ...range, ...more };
  const answer = useAnswer("browse", query, { steady: true });
  const { total = 0, datasets } = answer.data ?? {};
  const summary =
    datasets === undefined
      ? ""
      : (total < datasets ? `${number(total)} of ` : "") + counted(datasets, "dataset");
  return { answer, summary };
}
