import { useState } from "react";
import { useAnswer } from "../api/hooks";
import { FACET_NAMES, FACETS, type Facet } from "../graph/selection";
import { grouped } from "../model/atlas";
import { useWorld } from "../model/world";
import { setParams, toggleParam, useRoute } from "../shell/route";
import { number, spoken } from "../ui/format";
import { Menu, MenuChoice } from "../ui/Menu";
import { Middle } from "../ui/Middle";
import { lookOf } from "../ui/states";

const MOST_LISTED = 60;

/** The server filters a large space, and knows no statuses. */
export function Filters(props: { isLarge?: boolean }) {
  const isLarge = useWorld().large !== undefined || Boolean(props.isLarge);
  const { params } = useRoute();
  const names = [...FACET_NAMES, "job"];
  return (
    <>
      {FACET_NAMES.filter((facet) => !isLarge || facet !== "status").map((facet) => {
        const count = params.getAll(facet).length;
        return (
          <Menu key={facet} isOn={count > 0} label={spoken(facet) + (count ? ` · ${count}` : "")}>
            <Values facet={facet} isLarge={isLarge} />
          </Menu>
        );
      })}
      {names.some((name) => params.has(name)) && (
        <button
          type="button"
          className="button quiet"
          onClick={() => setParams(Object.fromEntries(names.map((name) => [name, null])))}
        >
          Clear filters
        </button>
      )}
    </>
  );
}

function useCounts(facet: Facet, isLarge: boolean) {
  const world = useWorld();
  const { data } = useAnswer("browse", { limit: 1 }, { enabled: isLarge });
  if (isLarge) return data && Object.entries(data.facets[facet] ?? {});
  const having = grouped(world.atlas.datasets.values(), (dataset) => FACETS[facet](dataset, world));
  return [...having].map(([value, datasets]) => [value, datasets.length] as const);
}

function Values({ facet, isLarge }: { facet: Facet; isLarge: boolean }) {
  const every = useCounts(facet, isLarge);
  const chosen = useRoute().params.getAll(facet);
  const [wanted, setWanted] = useState("");
  const label = (value: string) =>
    facet === "status" ? lookOf(value).label : facet === "type" ? spoken(value) : value;
  if (!every) return <p className="menu-item muted">Counting…</p>;
  const listed = every
    .filter(([value]) => label(value).toLowerCase().includes(wanted.toLowerCase()))
    .sort((a, b) => b[1] - a[1]);
  if (!every.length) return <p className="menu-item muted">No dataset has one yet.</p>;
  return (
    <>
      {every.length > 12 && (
        <input
          className="input"
          type="search"
          aria-label={`Find a ${facet}`}
          placeholder="Find"
          value={wanted}
          onChange={(event) => setWanted(event.target.value)}
        />
      )}
      {listed.slice(0, MOST_LISTED).map(([value, count]) => (
        <MenuChoice
          key={value}
          isOn={chosen.includes(value)}
          onChange={() => toggleParam(facet, value)}
        >
          <span className="grow row">
            <Middle text={label(value)} />
          </span>
          <span className="muted small">{number(count)}</span>
        </MenuChoice>
      ))}
    </>
  );
}
