import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";

interface Props {
  label: string;
  header?: ReactNode;
  isWide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ label, header, isWide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      className={isWide ? "wide" : undefined}
      aria-label={label}
      onClose={(event) => event.target === dialog.current && onClose()}
      onClick={(event) => event.target === dialog.current && close()}
    >
      {header && (
        <div className="dialog-header">
          {header}
          <button type="button" className="button quiet icon" aria-label="Close" onClick={close}>
            <X aria-hidden size={16} />
          </button>
        </div>
      )}
      {children}
    </dialog>
  );
}
