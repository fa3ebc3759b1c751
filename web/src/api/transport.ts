import { offlineAnswer, isOffline } from "./offline";
import type { Answer, Body, Operation, Query, Refusal } from "./types";

const TOKEN_KEY = "lineal.token";

export class ApiError extends Error {
  readonly status: number;
  readonly refusal: Refusal;

  constructor(status: number, refusal: Refusal) {
    super(refusal.message);
    this.status = status;
    this.refusal = refusal;
  }
}

export const token = {
  get: () => localStorage.getItem(TOKEN_KEY),
  set: (value: string) => localStorage.setItem(TOKEN_KEY, value),
  clear: () => localStorage.removeItem(TOKEN_KEY),
};

export function ask<Op extends Operation>(op: Op, query: Query<Op>): Promise<Answer<Op>> {
  if (isOffline) return offlineAnswer(op, query);
  return request(op, { page_size: 0, ...query }, {});
}

export function send<Op extends Operation>(op: Op, space: string, body: Body<Op>) {
  return request<Answer<Op>>(op, { space }, posting(body));
}

/** For a route that is no operation, or whose reply is a file. */
export function post<Result>(path: string, query: object, body: object, read = asJson<Result>) {
  return request(path, query, posting(body), read);
}

/** Ends the session that a provider's sign-in began. */
export function endSession() {
  return replyTo("auth/sign-out", { method: "POST" }, (reply) => reply.text());
}

const asJson = <Result>(reply: Response) => reply.json() as Promise<Result>;

function posting(body: object): RequestInit {
  const headers = { "content-type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(body) };
}

function request<Result>(
  op: string,
  query: object,
  init: RequestInit,
  read = asJson<Result>,
): Promise<Result> {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const each of [value].flat()) {
      if (each !== undefined && each !== null && each !== "") search.append(name, String(each));
    }
  }
  const secret = token.get();
  const headers = { ...init.headers, ...(secret && { authorization: `Bearer ${secret}` }) };
  const url = `api/${op.replace(/_by_url$/, "").replaceAll("_", "-")}?${search}`;
  return replyTo(url, { ...init, headers }, read);
}

async function replyTo<Result>(
  url: string,
  init: RequestInit,
  read: (reply: Response) => Promise<Result>,
) {
  const reply = await fetch(url, init).catch(() => undefined);
  const body: unknown = reply && (await (reply.ok ? read : asJson)(reply).catch(() => undefined));
  if (!reply || body === undefined) {
    const hint = "Check that `lineal serve` is still running.";
    const message = "The server did not answer.";
    throw new ApiError(0, { error: "unreachable", message, hint, candidates: [] });
  }
  if (!reply.ok) throw new ApiError(reply.status, body as Refusal);
  return body as Result;
}
