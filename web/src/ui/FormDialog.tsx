import { useEffect, useRef, type ReactNode } from "react";
import { Dialog } from "./Dialog";

interface Props {
  title: string;
  /** The button's words. */
  verb: string;
  isReady: boolean;
  /** Said beside the buttons. */
  note?: string | false;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({ title, verb, isReady, note, onSubmit, onClose, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector<HTMLElement>("[data-first]")?.focus(), []);
  return (
    <Dialog label={title} header={<h2 className="grow cut">{title}</h2>} onClose={onClose}>
      <form
        ref={form}
        className="form-dialog"
        onSubmit={(event) => {
          event.preventDefault();
          if (isReady) onSubmit();
        }}
      >
        <div className="dialog-body stack">{children}</div>
        <div className="dialog-footer row">
          <p className="small muted grow" role="status">
            {note}
          </p>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={!isReady}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
