import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queryClient, useEdit, usePlace } from "../api/hooks";
import { send } from "../api/transport";
import type { Body, Operation } from "../api/types";
import { setParams } from "../shell/route";
import { Dialog } from "../ui/Dialog";
import { Refused } from "../ui/Notice";
import { NeedsRole, useHasRole, type Role } from "../ui/roles";
import { withCode } from "../ui/withCode";

export interface Action {
  label: string;
  /** For the sentence that says who may do it: "Rolling back". */
  gerund: string;
  role: Role;
  /** What must be ticked first. */
  warnings?: (string | false)[];
  /** Why nobody can do it. */
  obstacle?: string | null;
  isReady: boolean;
  isPending: boolean;
  error: Error | null;
  perform: () => void;
  lookAgain: () => void;
}

interface Props {
  title: string;
  /** The URL's setting that holds it open. */
  setting: string;
  /** Left out once it is done. */
  action?: Action;
  children: ReactNode;
}

/** Shows what an action would do, above the button that does it. */
export function Confirmation({ title, setting, action, children }: Props) {
  const close = () => setParams({ [setting]: null });
  return (
    <Dialog label={title} header={<h2 className="grow cut">{title}</h2>} onClose={close} isWide>
      <div className="dialog-body confirmation" tabIndex={0}>
        {children}
      </div>
      {action && <Footer {...action} close={close} />}
    </Dialog>
  );
}

function Footer({ close, ...action }: Action & { close: () => void }) {
  const { label, obstacle, isPending, error } = action;
  const isAllowed = useHasRole(action.role);
  const isOffered = isAllowed && action.isReady && !obstacle;
  const warnings = (isOffered && action.warnings?.filter((each) => each !== false)) || [];
  const [ticked, setTicked] = useState<string[]>([]);
  const tick = (text: string, isOn: boolean) =>
    setTicked(isOn ? [...ticked, text] : ticked.filter((each) => each !== text));
  return (
    <div className="dialog-footer stack">
      {error && <Refused error={error} />}
      {warnings.map((text) => (
        <label key={text} className="row">
          <input
            type="checkbox"
            checked={ticked.includes(text)}
            onChange={(event) => tick(text, event.target.checked)}
          />
          {text}
        </label>
      ))}
      <div className="row">
        {isAllowed ? (
          <p className="small grow" role="note">
            {withCode(obstacle ?? "")}
          </p>
        ) : (
          <NeedsRole action={action.gerund} needed={action.role} />
        )}
        <button type="button" className="button" disabled={isPending} onClick={close}>
          Cancel
        </button>
        {error ? (
          <button type="button" className="button" onClick={action.lookAgain}>
            Look again
          </button>
        ) : (
          isOffered && (
            <button
              type="button"
              className="button primary"
              disabled={isPending || warnings.some((text) => !ticked.includes(text))}
              onClick={action.perform}
            >
              {isPending ? `${action.gerund}…` : label}
            </button>
          )
        )}
      </div>
    </div>
  );
}

/** What is confirmed must be what was shown, so a preview is never asked for again by itself. */
export function useConfirmed<Preview extends Operation, Op extends Operation>(
  asked: Preview,
  body: Body<Preview>,
  performed: Op,
  enabled = true,
) {
  const { space } = usePlace();
  const preview = useQuery({
    queryKey: ["(preview)", space, asked, body],
    queryFn: () => send(asked, space, body),
    gcTime: 0,
    placeholderData: keepPreviousData,
    enabled,
  });
  const edit = useEdit(performed);
  const state = {
    isReady: preview.isSuccess && !preview.isFetching,
    isPending: edit.isPending,
    error: edit.error,
    lookAgain() {
      edit.reset();
      void queryClient.resetQueries({ queryKey: ["(preview)"] });
    },
  };
  return { preview, edit, state };
}
