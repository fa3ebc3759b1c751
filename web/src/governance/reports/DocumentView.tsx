import { useId, useState, type ReactNode } from "react";
import { Copy } from "../../ui/Copy";
import { Sql } from "../../ui/Sql";
import type { Document, Part } from "./document";
import { FactList } from "./DocumentCell";
import { DocumentDiagram } from "./DocumentDiagram";
import { DocumentTable } from "./DocumentTable";

const FIRST_PARTS = 20;
const MORE_PARTS = 200;

/** Each part with a title of the first level, and those that go on from it. */
function chaptersOf(parts: Part[]) {
  const chapters: { title: string; parts: Part[] }[] = [];
  for (const part of parts) {
    const last = chapters.at(-1);
    if (last && (part.level === 2 || !part.title)) last.parts.push(part);
    else chapters.push({ title: part.title, parts: [{ ...part, title: "" }] });
  }
  return chapters;
}

export function DocumentView({ document, actions }: { document: Document; actions: ReactNode }) {
  const { title, subject, summary, facts, sections } = document;
  const [prefix, chapters] = [useId(), chaptersOf(sections)];
  function turnTo(index: number) {
    const chapter = window.document.getElementById(`${prefix}${index}`);
    chapter?.scrollIntoView();
    chapter?.focus();
  }
  return (
    <article className="stack document" aria-label={title}>
      <header className="panel stack">
        <div className="row wrap">
          <div className="document-title">
            <p className="muted">{title}</p>
            <h2>{subject}</h2>
          </div>
          {actions}
        </div>
        <p className="callout" data-tone={summary.tone}>
          {summary.text}
        </p>
        <FactList of={facts} />
        <nav className="row wrap small contents" aria-label="Contents">
          {chapters.map(
            ({ title }, index) =>
              title && (
                <button
                  key={index}
                  type="button"
                  className="plain-link"
                  onClick={() => turnTo(index)}
                >
                  {title}
                </button>
              ),
          )}
        </nav>
      </header>
      {chapters.map((chapter, index) => (
        <Chapter key={index} id={`${prefix}${index}`} {...chapter} />
      ))}
    </article>
  );
}

function Chapter({ id, title, parts }: { id: string; title: string; parts: Part[] }) {
  const [shown, setShown] = useState(FIRST_PARTS);
  const left = parts.length - shown;
  return (
    <section id={id} className="panel stack" tabIndex={-1} aria-label={title || undefined}>
      {title && <h2>{title}</h2>}
      {parts.slice(0, shown).map((part, index) => (
        <Contents key={index} {...part} label={part.title || title} />
      ))}
      {left > 0 && (
        <button
          type="button"
          className="button show-more"
          onClick={() => setShown(shown + MORE_PARTS)}
        >
          Show {left > MORE_PARTS ? "more" : "the rest"} of {title}
        </button>
      )}
    </section>
  );
}

function Contents({
  title,
  label,
  paragraphs,
  facts,
  diagram,
  table,
  code,
}: Part & { label: string }) {
  return (
    <>
      {title && <h3>{title}</h3>}
      {paragraphs.map((text, index) => (
        <p key={index}>{text}</p>
      ))}
      <FactList of={facts} />
      {diagram && <DocumentDiagram diagram={diagram} />}
      {table && <DocumentTable {...table} label={label} />}
      {code && (
        <div className="copyable">
          <Sql text={code} />
          <div className="row">
            <Copy text={code} what={`the SQL of ${label}`} />
          </div>
        </div>
      )}
    </>
  );
}
