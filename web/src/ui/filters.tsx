import { useEffect, useRef } from "react";
import { setParams, useRoute } from "../shell/route";
import { Segmented } from "./Segmented";
import { lookOf } from "./states";

/** Another filter means another list, which starts at its first page. */
export const setFilter = (name: string, value: string) =>
  setParams({ [name]: value || null, offset: null, until: null });

export function StateFilter({ states }: { states: string[] }) {
  return (
    <Segmented
      label="State"
      value={useRoute().params.get("state") ?? ""}
      options={[["", "All"], ...states.map((each) => [each, lookOf(each).label] as const)]}
      onChange={(state) => setFilter("state", state)}
    />
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  options: (readonly [string, string])[];
}

export function ChoiceFilter({ name, label, options }: ChoiceProps) {
  const value = useRoute().params.get(name) ?? "";
  const isListed = options.some(([each]) => each === value);
  return (
    <select
      className="input choice-filter"
      aria-label={label}
      value={value}
      onChange={(event) => setFilter(name, event.target.value)}
    >
      {(isListed ? options : [...options, [value, value]]).map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

const TIMES: [string, string][] = [
  ["", "Any time"],
  ["1h", "Last hour"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
];

export const TimeFilter = () => <ChoiceFilter name="since" label="Time" options={TIMES} />;

/** Keeps what is typed in the URL's `find`. */
export function TextFilter({ label }: { label: string }) {
  const value = useRoute().params.get("find") ?? "";
  const input = useRef<HTMLInputElement>(null);
  // The URL lags behind the keys, so it must not overwrite what is being typed.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      type="search"
      className="input text-filter"
      aria-label={label}
      placeholder={label}
      onChange={(event) => setFilter("find", event.target.value)}
    />
  );
}
