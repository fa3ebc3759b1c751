import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState, type RefObject } from "react";
import { usePlace } from "../../api/hooks";
import { Failure, Waiting } from "../../ui/Notice";
import type { Edited, Editor } from "./codemirror";
import { offersFrom } from "./offers";

interface Props {
  /** Only the first is used. Later texts go through `editorRef`, so that they can be undone. */
  initial: string;
  editorRef: RefObject<Editor | null>;
  onChange: (edited: Edited) => void;
  onRun: () => void;
}

export function SqlEditor({ initial, editorRef, ...events }: Props) {
  const place = usePlace();
  const [text] = useState(initial);
  const parent = useRef<HTMLDivElement>(null);
  const { data: create, error } = useQuery({
    queryKey: ["(editor)"],
    queryFn: async () => (await import("./codemirror")).createEditor,
  });
  const changed = useEffectEvent(events.onChange);
  const run = useEffectEvent(events.onRun);
  const offers = useEffectEvent((sql: string, before: string) => offersFrom(place, sql, before));
  useEffect(() => {
    if (!create || !parent.current) return;
    const editor = create({ parent: parent.current, text, onChange: changed, onRun: run, offers });
    editorRef.current = editor;
    return editor.destroy;
  }, [create, text, editorRef]);
  return (
    <div className="sql-editor" ref={parent}>
      {error ? <Failure error={error} /> : !create && <Waiting />}
    </div>
  );
}
