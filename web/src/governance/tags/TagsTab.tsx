import { Waypoints } from "lucide-react";
import { useMemo } from "react";
import { useAnswer } from "../../api/hooks";
import type { Schemas } from "../../api/types";
import { nameOf } from "../../model/names";
import { href, setParams, useRoute } from "../../shell/route";
import { NONE } from "../../ui/cells";
import { TextFilter } from "../../ui/filters";
import { number } from "../../ui/format";
import { Grid, type GridColumn } from "../../ui/Grid";
import { DatasetLink } from "../../ui/links";
import { Middle } from "../../ui/Middle";
import { Empty, Loaded } from "../../ui/Notice";
import { Section } from "../../ui/Section";
import { Segmented } from "../../ui/Segmented";
import { Gaps } from "../Gaps";
import { openTags, StandingIcon, TagChip } from "./chips";
import { colourSetting } from "./colouring";
import { placesOf, type Place, type Tagged } from "./places";
import { STANDINGS } from "./standing";

type Count = Schemas["TagCount"];

const count = (title: string, field: Exclude<keyof Count, "tag" | "travels">, width = "90px") => ({
  ...{ title, width, isNumber: true },
  cell: (row: Count) => (row[field] ? number(row[field]) : NONE),
});
const TAGS: GridColumn<Count>[] = [
  {
    title: "Tag",
    cell: ({ tag, travels }) => (
      <>
        <a className="link-button" href={href("governance", "tags", { of: tag })}>
          <Middle text={tag} />
        </a>
        {!travels && <span className="muted small cut">a label, which is not passed on</span>}
      </>
    ),
  },
  ...[count("Given to", "stated"), count("Datasets", "datasets"), count("Columns", "columns")],
  ...[count("Masked", "masked"), count("Possibly in", "possible")],
];
const PLACES: GridColumn<Place>[] = [
  {
    title: "Dataset or column",
    width: "minmax(0, 3fr)",
    cell: ({ id, name, column }) => <DatasetLink {...{ id, name, column }} />,
  },
  {
    title: "Tag",
    width: "minmax(0, 1.2fr)",
    cell: ({ id, column, tag, standing }) => (
      <TagChip held={{ tag, standing }} onClick={() => openTags(id, column, tag)} />
    ),
  },
  { title: "How", width: "90px", cell: ({ standing }) => STANDINGS[standing].label },
  {
    title: "From, or why",
    width: "minmax(0, 2.5fr)",
    cell: (place) => (
      <span className="muted row">
        <Middle text={place.reason ?? ("origin" in place && place.inherited ? place.origin : "")} />
      </span>
    ),
  },
];

/** `of` in the URL is the tag whose places are listed. */
export function TagsTab() {
  const chosen = useRoute().params.get("of");
  const all = useAnswer("tags", {}, { enabled: !chosen });
  const one = useAnswer("tagged", { tag: chosen ?? "" }, { enabled: Boolean(chosen) });
  if (chosen) return <Loaded answer={one}>{(tagged) => <Places tagged={tagged} />}</Loaded>;
  return (
    <Loaded answer={all}>
      {({ tags }) =>
        tags.length ? (
          <Grid
            label="Tags"
            rows={tags.toSorted((a, b) => +b.travels - +a.travels)}
            columns={TAGS}
          />
        ) : (
          <Empty title="Nothing is tagged">
            Tag a column in a dataset's Columns tab, accept a suggestion, or run `lineal tag`. The
            tag then follows the column's values.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Places({ tagged }: { tagged: Tagged }) {
  const { params } = useRoute();
  const { tag, similar, gaps } = tagged;
  const places = useMemo(() => placesOf(tagged), [tagged]);
  if (!places.length)
    return (
      <Empty title={`Nothing has the tag ${tag}`}>
        {similar.length ? `Did you mean ${similar.join(", ")}?` : "The Tags tab lists all."}
      </Empty>
    );
  const standings = [...new Set(places.map((each) => each.standing))];
  const how = standings.find((each) => each === params.get("how")) ?? "all";
  const wanted = (params.get("find") ?? "").toLowerCase();
  const rows = places.filter(
    ({ standing, name, column }) =>
      (how === "all" || standing === how) && nameOf(name, column).toLowerCase().includes(wanted),
  );
  const options = standings.map((standing) => {
    const label = (
      <>
        <StandingIcon standing={standing} size={13} />
        {STANDINGS[standing].label} {number(places.filter((p) => p.standing === standing).length)}
      </>
    );
    return [standing, label] as const;
  });
  return (
    <>
      <Section title={`What carries ${tag}`} count={places.length} isBare>
        <div className="row wrap history-parts">
          <TextFilter label="Find a place" />
          <Segmented<string>
            label="How"
            value={how}
            options={[["all", "All"], ...options]}
            onChange={(each) => setParams({ how: each === "all" ? null : each })}
          />
          <a className="button line-end" href={href("lineage", "", { colour: colourSetting(tag) })}>
            <Waypoints aria-hidden size={14} />
            Colour the graph
          </a>
        </div>
        <Grid label="Places" rows={rows} columns={PLACES} maxHeight={560} />
      </Section>
      <Gaps of={gaps} />
    </>
  );
}
