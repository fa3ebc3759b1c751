import { useAnswer } from "../../api/hooks";
import { setParams } from "../../shell/route";
import { colourSetting, useColouringTag } from "./colouring";
import { useIsGoverned } from "./standing";

/** With `pii` for `pii.email`, since it covers that. */
export function useTagNames() {
  const { data } = useAnswer("tags", {}, { enabled: useIsGoverned() });
  const names = data?.tags.flatMap(({ tag }) => [tag.split(".")[0] || tag, tag]) ?? [];
  return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()].sort();
}

/** One more way to colour, in the Display menu. */
export function TagChoice() {
  const [chosen, names] = [useColouringTag(), useTagNames()];
  if (!chosen && !names.length) return null;
  return (
    <select
      className="input tag-choice"
      aria-label="Colour by tag"
      value={chosen}
      onChange={({ target: { value } }) =>
        setParams({ colour: value ? colourSetting(value) : null, trail: null })
      }
    >
      <option value="">A tag…</option>
      {[...new Set([...names, chosen])].filter(Boolean).map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
