import type { components, operations } from "./schema";

export type Schemas = components["schemas"];
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : never;

export type Operation = keyof operations;
export type Answer<Op extends Operation> = operations[Op]["responses"] extends { 200: infer Reply }
  ? Omit<Json<Reply>, "page">
  : never;
export type Query<Op extends Operation> = NonNullable<operations[Op]["parameters"]["query"]>;
export type Body<Op extends Operation> = Partial<Json<operations[Op]["requestBody"]>>;

export type Presence = "added" | "removed";
/** Set where two revisions are drawn as one. `lastSeen` is the one that has what was removed. */
type Marked = { change?: Presence; lastSeen?: number };

/** Set in a large space: all its neighbours, loaded or not, or the datasets that a group has. */
type Counted = { upstream?: number; downstream?: number; range?: { first: string; last: string } };

export type Outline = Schemas["Outline"] & Marked & Counted;
export type Dependency = Schemas["Dependency"] & Marked & { count?: number };
export type Job = Schemas["JobSummary"];
export type Run = Schemas["RunRecord"];
export type Edge = Schemas["EdgeRecord"];
export type Column = Schemas["ColumnRecord"];
export type Problem = Schemas["ProblemRecord"];
export type Reached = Schemas["Reached"];
export type Refusal = Schemas["Refusal"];
