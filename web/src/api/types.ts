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

export type Outline = Schemas["Outline"] & Marked;
export type Dependency = Schemas["Dependency"] & Marked;
export type Job = Schemas["JobSummary"];
export type Run = Schemas["RunRecord"];
export type Edge = Schemas["EdgeRecord"];
export type Column = Schemas["ColumnRecord"];
export type Problem = Schemas["ProblemRecord"];
export type Reached = Schemas["Reached"];
export type Refusal = Schemas["Refusal"];
