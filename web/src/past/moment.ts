// `at` in the URL is the revision that a page answers from, and `against` the one that the graph
// is compared with: a number, or `previous`.
import { isOffline } from "../api/offline";
import { hasPast, useRoute } from "../shell/route";

export const PRESENT = { at: null, against: null };

export function revisionIn(params: URLSearchParams, name: string) {
  const text = params.get(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

export function useMoment() {
  const { page, params } = useRoute();
  const applies = !isOffline && hasPast(page);
  const at = applies ? revisionIn(params, "at") : undefined;
  return {
    at,
    against: revisionIn(params, "against"),
    isSliding: at !== undefined || (applies && params.has("against")),
  };
}
