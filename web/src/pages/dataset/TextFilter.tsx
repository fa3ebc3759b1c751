import { currentParams, setParams } from "../../shell/route";

/** Keeps what is typed in the URL's `find`. */
export function TextFilter({ label }: { label: string }) {
  return (
    <input
      className="input"
      style={{ width: 240 }}
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={currentParams().get("find") ?? ""}
      onChange={(event) => setParams({ find: event.target.value || null, offset: null })}
    />
  );
}
