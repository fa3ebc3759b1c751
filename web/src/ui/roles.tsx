import { Lock } from "lucide-react";
import { usePlace } from "../api/hooks";

/** Each allows all that those before it do. */
export const ROLES = ["ingest", "viewer", "editor", "admin"] as const;

export type Role = (typeof ROLES)[number];

export function useHasRole(needed: Role) {
  return ROLES.indexOf(usePlace().role as Role) >= ROLES.indexOf(needed);
}

export function NeedsRole({ action, needed }: { action: string; needed: Role }) {
  return (
    <p className="row muted small grow" role="note">
      <Lock aria-hidden size={14} />
      {action} takes the role {needed}. Yours is {usePlace().role}.
    </p>
  );
}
