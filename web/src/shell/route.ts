// Every view lives in the URL's fragment, `#/space/page/id?setting=value`, which also works from a file.
import { useMemo, useSyncExternalStore } from "react";

export interface Route {
  space: string;
  page: string;
  id: string;
  params: URLSearchParams;
}

export type Settings = Record<string, string | string[] | null | undefined>;

function decoded(part = "") {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function parse(hash: string): Route {
  const [path = "", query = ""] = hash.replace(/^#\/?/, "").split(/\?(.*)/);
  const [space = "", page, id = ""] = path.split("/").map((part) => decoded(part));
  return { space, page: page || "lineage", id, params: new URLSearchParams(query) };
}

function format({ space, page, id, params }: Route) {
  const path = [space, page, ...(id ? [id] : [])].map(encodeURIComponent).join("/");
  return `#/${path}${params.size ? `?${params}` : ""}`;
}

function changed(params: URLSearchParams, settings: Settings) {
  const result = new URLSearchParams(params);
  for (const [name, value] of Object.entries(settings)) {
    result.delete(name);
    for (const each of [value ?? []].flat()) result.append(name, each);
  }
  return result;
}

// With a listener each, a page would be drawn before the shell around it knew of the new moment.
const subscribers = new Set<() => void>();
addEventListener("hashchange", () => subscribers.forEach((notify) => notify()));

function subscribe(notify: () => void) {
  subscribers.add(notify);
  return () => void subscribers.delete(notify);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

/** Runs, usage and sources are not kept by revision. */
export const hasPast = (page: string) =>
  ["lineage", "datasets", "health", "problems", "governance", "reports"].includes(page);

/** The address of a page, in the current space and moment unless another space is given. */
export function href(page: string, id = "", settings: Settings = {}, space?: string) {
  const here = parse(location.hash);
  const staysThen = !space && hasPast(page) && hasPast(here.page);
  const moment = [...here.params].filter(([name]) => staysThen && ["at", "against"].includes(name));
  const params = changed(new URLSearchParams(moment), settings);
  return format({ space: space ?? here.space, page, id, params });
}

/** The address of the current view with other settings. Null removes one. */
export function hrefWith(settings: Settings) {
  const route = parse(location.hash);
  return format({ ...route, params: changed(route.params, settings) });
}

export function go(address: string) {
  location.hash = address;
}

/** Changes the current view's settings without adding a step for the Back button. */
export function setParams(settings: Settings) {
  location.replace(hrefWith(settings));
}

export function toggleParam(name: string, value: string) {
  const values = currentParams().getAll(name);
  setParams({
    [name]: values.includes(value) ? values.filter((v) => v !== value) : [...values, value],
  });
}

export const currentSpace = () => parse(location.hash).space;
export const currentParams = () => parse(location.hash).params;
