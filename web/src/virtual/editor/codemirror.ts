// Loaded when an editor opens. It imports nothing of the app, so that the rest stays one script.
import { acceptCompletion, autocompletion, closeBrackets } from "@codemirror/autocomplete";
import type { Completion, CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import { keywordCompletionSource, PostgreSQL, SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { syntaxTree } from "@codemirror/language";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface Offer {
  label: string;
  detail: string;
  /** As SQL spells it. */
  apply: string;
}

export interface Edited {
  text: string;
  canUndo: boolean;
  canRedo: boolean;
}

interface Options {
  parent: HTMLElement;
  text: string;
  onChange: (edited: Edited) => void;
  onRun: () => void;
  /** What may be typed after `before`, in a query whose whole text is `sql`. */
  offers: (
    sql: string,
    before: string,
  ) => Promise<{ length: number; offers: Offer[]; isOnly: boolean }>;
}

const DUCKDB = SQLDialect.define({
  doubleDollarQuotedStrings: true,
  types: PostgreSQL.spec.types,
  keywords:
    "all and anti as asc asof between by case cast cross desc distinct else end except exclude " +
    "exists false filter first from full group having ilike in inner intersect is join last " +
    "lateral left like limit not null nulls offset on or order outer over partition pivot " +
    "qualify recursive replace right select semi then true union unpivot using values when " +
    "where window with",
  builtin:
    "abs avg coalesce concat count date_diff date_part date_trunc greatest lag lead least length " +
    "lower max median min nullif rank regexp_matches round row_number split_part strftime " +
    "string_agg strptime substring sum trim try_cast unnest upper",
});
const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.null, tags.bool], color: "var(--purple)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: tags.special(tags.string), color: "var(--text)" },
  { tag: tags.number, color: "var(--orange)" },
  { tag: tags.standard(tags.name), color: "var(--blue)" },
  { tag: tags.comment, color: "var(--muted)" },
]);
const keywords = keywordCompletionSource(DUCKDB, true, (label, type) => ({
  label: type === "variable" ? label.toLowerCase() : label,
  boost: type === "type" ? -20 : -1,
}));

export function createEditor({ parent, text, onChange, onRun, offers }: Options) {
  async function complete(context: CompletionContext) {
    const { state, pos, explicit } = context;
    if (/String|Comment/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
    const found = await offers(state.doc.toString(), state.sliceDoc(0, pos));
    if (!found.length && !found.isOnly && !explicit) return null;
    const words = found.isOnly ? [] : ((await keywords(context))?.options ?? []);
    const options: Completion[] = [...found.offers, ...words];
    return { from: pos - found.length, options, validFor: found.isOnly ? undefined : /^\w+$/ };
  }

  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      keymap.of([
        { key: "Mod-Enter", run: () => (onRun(), true) },
        { key: "Tab", run: acceptCompletion },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      history(),
      lineNumbers(),
      closeBrackets(),
      bracketMatching(),
      DUCKDB.language,
      syntaxHighlighting(COLOURS),
      autocompletion({ override: [complete], icons: false }),
      placeholder("SELECT * FROM …"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        const [canUndo, canRedo] = [undoDepth(state) > 0, redoDepth(state) > 0];
        if (docChanged) onChange({ text: state.doc.toString(), canUndo, canRedo });
      }),
    ],
  });
  const moved = (command: typeof undo) => () => (command(view), view.state.doc.toString());
  return {
    /** As one step for undo. Like undo and redo, it gives the new text. */
    replace(insert: string) {
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert },
        selection: { anchor: view.state.toText(insert).length },
        annotations: isolateHistory.of("full"),
        scrollIntoView: true,
      });
      return view.state.doc.toString();
    },
    insert(word: string) {
      view.dispatch(view.state.replaceSelection(word));
      view.focus();
    },
    undo: moved(undo),
    redo: moved(redo),
    destroy: () => view.destroy(),
  };
}

export type Editor = ReturnType<typeof createEditor>;
