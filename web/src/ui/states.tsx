import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import type { CSSProperties, ReactNode } from "react";

interface Look {
  label: string;
  colour: string;
  Icon: LucideIcon;
}

const UNKNOWN: Look = { label: "Unknown", colour: "muted", Icon: CircleHelp };

export const STATES: Record<string, Look> = {
  COMPLETE: { label: "Succeeded", colour: "green", Icon: CircleCheck },
  RUNNING: { label: "Running", colour: "yellow", Icon: LoaderCircle },
  FAIL: { label: "Failed", colour: "red", Icon: CircleX },
  ABORT: { label: "Aborted", colour: "orange", Icon: Ban },
  NEW: { label: "Not yet run", colour: "blue", Icon: CircleDashed },
};

export const lookOf = (state: string) => STATES[state] ?? UNKNOWN;

/** Sets `--tone` to a colour of tokens.css. */
export const tone = (colour: string) => ({ "--tone": `var(--${colour})` }) as CSSProperties;

export function Chip({ colour = "muted", children }: { colour?: string; children: ReactNode }) {
  return (
    <span className="chip" style={tone(colour)}>
      {children}
    </span>
  );
}

export function StateIcon({ state, size = 14 }: { state: string; size?: number }) {
  const { Icon, colour, label } = lookOf(state);
  return <Icon role="img" aria-label={label} size={size} color={`var(--${colour})`} />;
}

export function StateChip({ state }: { state: string }) {
  const { Icon, colour, label } = lookOf(state);
  return (
    <Chip colour={colour}>
      <Icon aria-hidden size={12} className={state === "RUNNING" ? "spinning" : undefined} />
      {label}
    </Chip>
  );
}

export const RUN_STATES = ["COMPLETE", "RUNNING", "FAIL", "ABORT"];
