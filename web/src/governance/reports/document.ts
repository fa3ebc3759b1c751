// src/lineal/render/documents/parts.py. Every string in it is plain text.
import type { Answer } from "../../api/types";

export type Document = Answer<"report">;
export type Cell = Document["summary"];
export type Fact = Document["facts"][number];
export type Part = Document["sections"][number];
export type Table = NonNullable<Part["table"]>;
export type Diagram = NonNullable<Part["diagram"]>;
