import { ApiError } from "../api/transport";
import { Refused } from "../ui/Notice";
import { withCode } from "../ui/withCode";

export const isBreaking = (error: Error | null): error is ApiError =>
  error instanceof ApiError && error.refusal.error === "breaking";

interface Props {
  error: Error | null;
  isForced: boolean;
  onForce: (isForced: boolean) => void;
}

/** Why a change was refused. One that would break what depends on it can be forced. */
export function Breaking({ error, isForced, onForce }: Props) {
  if (!isBreaking(error)) return error && <Refused error={error} />;
  return (
    <div className="callout stack" data-tone="bad" role="alert">
      <strong>{error.message} Nothing was changed.</strong>
      <ul aria-label="What would break">
        {error.refusal.candidates.map((line, at) => (
          <li key={at}>{withCode(line)}</li>
        ))}
      </ul>
      <label className="row">
        <input
          type="checkbox"
          checked={isForced}
          onChange={(event) => onForce(event.target.checked)}
        />
        Break these
      </label>
    </div>
  );
}
