import { Play, Redo2, Undo2 } from "lucide-react";
import { useRef, useState } from "react";
import type { Answer } from "../../api/types";
import { go, href } from "../../shell/route";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Chip } from "../../ui/states";
import { drafts } from "../drafts";
import { Previewed, TypedGrid, usePreview } from "../Preview";
import { RowTrace, traceAction } from "../rows/RowTrace";
import { numbered } from "../steps/select";
import { ColumnMenu, StepButtons, STEPS } from "../steps/StepBar";
import { namesOf } from "../steps/StepDialog";
import { withStep, type Step } from "../steps/steps";
import type { Edited, Editor } from "./codemirror";
import { SaveDialog } from "./SaveDialog";
import { SqlEditor } from "./SqlEditor";
import { Tables } from "./Tables";

interface Props {
  /** Where its draft is kept. */
  address: string;
  start: string;
  saved?: Answer<"view">;
}

export function Workbench({ address, start, saved }: Props) {
  const editor = useRef<Editor>(null);
  const [edited, setEdited] = useState<Edited>(() => {
    return { text: drafts.get(address) ?? start, canUndo: false, canRedo: false };
  });
  const { text } = edited;
  const [ran, setRan] = useState(text);
  const [opened, setOpened] = useState<{ kind: Step["kind"]; at?: number }>();
  const [isSaving, setSaving] = useState(false);
  const [traced, setTraced] = useState<readonly unknown[]>();
  const preview = usePreview(ran);
  // A step needs the columns of the very text that it is added to.
  const current = text === ran && preview.isSuccess && !preview.isPlaceholderData && preview.data;
  const written = namesOf(preview.data?.columns ?? []);
  const names = numbered(written);
  const columns = (preview.data?.columns ?? []).map((each, at) => ({
    ...each,
    name: names[at] ?? "",
  }));

  function onChange(now: Edited) {
    setEdited(now);
    if (now.text === start || !now.text.trim()) drafts.clear(address);
    else drafts.set(address, now.text);
  }

  function run() {
    if (text !== ran) setRan(text);
    else if (text.trim()) void preview.refetch({ cancelRefetch: false });
  }

  const show = (sql: string) => setRan(editor.current?.replace(sql) ?? ran);

  function apply(step: Step) {
    show(withStep(ran, written, step));
    setOpened(undefined);
  }

  function onSaved(id: string) {
    drafts.clear(address);
    go(href("datasets", id));
  }

  const isChanged = text !== start && text.trim() !== "";
  const marks = (
    <>
      {isChanged && <Chip colour="yellow">Unsaved</Chip>}
      <span className="muted">In DuckDB's SQL.</span>
    </>
  );
  const actions = (
    <>
      {isChanged && (
        <button type="button" className="button quiet" onClick={() => show(start)}>
          Discard changes
        </button>
      )}
      <button
        type="button"
        className="button"
        aria-keyshortcuts="Control+Enter"
        disabled={!text.trim()}
        onClick={run}
      >
        <Play aria-hidden size={14} /> Run
      </button>
      <button
        type="button"
        className="button primary"
        disabled={!text.trim()}
        onClick={() => setSaving(true)}
      >
        Save…
      </button>
    </>
  );
  const Form = opened && STEPS[opened.kind].Form;
  const column = columns[opened?.at ?? 0];
  return (
    <Page title={saved ? `Edit ${saved.name}` : "New virtual dataset"} {...{ marks, actions }}>
      <div className="console workbench">
        <div className="console-work">
          <SqlEditor initial={text} editorRef={editor} onChange={onChange} onRun={run} />
          <div className="toolbar" role="group" aria-label="Steps">
            <StepButtons isReady={Boolean(current)} onOpen={(kind) => setOpened({ kind })} />
            <span className="grow" />
            {(["undo", "redo"] as const).map((way) => (
              <button
                key={way}
                type="button"
                className="button quiet icon"
                aria-label={way === "undo" ? "Undo" : "Redo"}
                disabled={!(way === "undo" ? edited.canUndo : edited.canRedo)}
                onClick={() => setRan(editor.current?.[way]() ?? ran)}
              >
                {way === "undo" ? <Undo2 aria-hidden size={15} /> : <Redo2 aria-hidden size={15} />}
              </button>
            ))}
          </div>
          <section className="console-results" aria-label="Preview">
            {ran.trim() ? (
              <Previewed
                preview={preview}
                note={text !== ran && "The SQL has changed: Ctrl+Enter runs it"}
              >
                {({ rows }) => (
                  <TypedGrid
                    label="Rows"
                    {...{ columns, rows }}
                    action={current && saved && text === start ? traceAction(setTraced) : undefined}
                    around={(heading, at) =>
                      current ? (
                        <ColumnMenu
                          column={names[at] ?? ""}
                          others={names.toSpliced(at, 1)}
                          onOpen={(kind) => setOpened({ kind, at })}
                          onApply={apply}
                        >
                          {heading}
                        </ColumnMenu>
                      ) : (
                        heading
                      )
                    }
                  />
                )}
              </Previewed>
            ) : (
              <Notice title="Start from a table, or write SQL">
                <p className="muted">
                  Open a table in the list, or type a query and press <kbd>Ctrl Enter</kbd>. Then
                  shape the result with the buttons above: they write the SQL.
                </p>
              </Notice>
            )}
          </section>
        </div>
        <Tables onInsert={(word) => editor.current?.insert(word)} onStart={show} />
      </div>
      {Form && current && column && (
        <Form
          {...{ columns, column, rows: current.rows }}
          sqlWith={(step) => withStep(ran, written, step)}
          sql={ran}
          isFromColumn={opened.at !== undefined}
          onApply={apply}
          onClose={() => setOpened(undefined)}
        />
      )}
      {isSaving && (
        <SaveDialog sql={text} {...{ saved, onSaved }} onClose={() => setSaving(false)} />
      )}
      {traced && saved && (
        <RowTrace
          id={saved.id}
          isDerived
          columns={columns}
          row={traced}
          onClose={() => setTraced(undefined)}
        />
      )}
    </Page>
  );
}
