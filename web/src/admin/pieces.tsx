import type { UseMutationResult } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { moment } from "../ui/format";
import { FormDialog } from "../ui/FormDialog";
import { Refused } from "../ui/Notice";

export const when = (time: string | null) =>
  time ? moment(time) : <span className="muted">Never</span>;

interface IntroProps {
  verb?: string;
  onClick?: () => void;
  children: ReactNode;
}

export function Intro({ verb, onClick, children }: IntroProps) {
  return (
    <div className="row">
      <p className="muted grow">{children}</p>
      {verb && (
        <button type="button" className="button primary" onClick={onClick}>
          <Plus aria-hidden size={14} />
          {verb}
        </button>
      )}
    </div>
  );
}

export function RowButton(props: { verb: string; what: string; onClick: () => void }) {
  return (
    <button type="button" className="button quiet" onClick={props.onClick}>
      {props.verb}
      <span className="unseen"> {props.what}</span>
    </button>
  );
}

export interface Ending<Body> {
  verb: string;
  what: string;
  effect: string;
  body: Body;
}

/** Gives a row's button and the dialog that asks before `edit` is made. Rows come and go. */
export function useEnding<Body>(edit: UseMutationResult<unknown, Error, Body>) {
  const [asked, setAsked] = useState<Ending<Body>>();
  const close = () => setAsked(undefined);

  function open(ending: Ending<Body>) {
    edit.reset();
    setAsked(ending);
  }

  return {
    button: (ending: Ending<Body>) => <RowButton {...ending} onClick={() => open(ending)} />,
    dialog: asked && (
      <FormDialog
        title={`${asked.verb} ${asked.what}?`}
        verb={asked.verb}
        isReady={!edit.isPending}
        onSubmit={() => edit.mutate(asked.body, { onSuccess: close })}
        onClose={close}
      >
        <p>{asked.effect}</p>
        {edit.error && <Refused error={edit.error} />}
      </FormDialog>
    ),
  };
}
