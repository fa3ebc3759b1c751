// What each report asks for. A field's name is that of its setting in the URL.
import type { Hit } from "../../shell/Finder";

export interface ReportKind {
  path: "trust" | "audit" | "erasure" | "exposure" | "model";
  label: string;
  question: string;
  about: string;
  subject: { label: string; placeholder: string; accepts?: (hit: Hit) => boolean };
  fields: { name: string; label: string; placeholder: string }[];
}

const A_TIME = "A date, 7d or a revision";
const AS_OF = { name: "as_of", label: "As of", placeholder: "Now, or a date" };

export const KINDS: ReportKind[] = [
  {
    path: "audit",
    label: "Audit",
    question: "How is this figure made?",
    about:
      "Its sources, each transformation with its purpose, its owners, checks and runs, as of any date.",
    subject: { label: "Figure", placeholder: "A column or dataset" },
    fields: [{ name: "since", label: "Period from", placeholder: "90 days before" }, AS_OF],
  },
  {
    path: "erasure",
    label: "Erasure",
    question: "Where is one person's data?",
    about:
      "Every place that holds it, in a safe order, with the SQL that finds their rows. Lineal deletes nothing.",
    subject: {
      label: "Key column",
      placeholder: "The column that identifies a person",
      accepts: (hit) => hit.column !== null,
    },
    fields: [],
  },
  {
    path: "exposure",
    label: "Exposure",
    question: "Who got the data of this source?",
    about:
      "For a source that was compromised or wrong: the systems that received its data, who read it, and who is able to.",
    subject: { label: "Source", placeholder: "A dataset, column, namespace or source" },
    fields: [
      { name: "since", label: "From", placeholder: A_TIME },
      { name: "until", label: "Until", placeholder: "Now" },
    ],
  },
  {
    path: "model",
    label: "Model",
    question: "What was this model trained on?",
    about:
      "Its training data, features and personal data, arranged by Articles 12 to 14 of the EU AI Act. It is evidence, and claims no compliance.",
    subject: { label: "Model", placeholder: "Its name", accepts: (hit) => hit.kind === "model" },
    fields: [{ name: "version", label: "Version", placeholder: "The newest" }, AS_OF],
  },
  {
    path: "trust",
    label: "Trust",
    question: "Can this be relied on?",
    about: "A verdict with its reasons, where each path ends, and the chain of custody.",
    subject: { label: "Dataset or column", placeholder: "Its name" },
    fields: [AS_OF],
  },
];
