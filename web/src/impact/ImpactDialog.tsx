import { useMutation } from "@tanstack/react-query";
import { Check, Copy, Download } from "lucide-react";
import type { ReactNode } from "react";
import { useAnswer } from "../api/hooks";
import { isOffline } from "../api/offline";
import type { Answer } from "../api/types";
import { grouped } from "../model/atlas";
import { startOf } from "../model/names";
import { useWorld } from "../model/world";
import { setParams, useRoute } from "../shell/route";
import { Dialog } from "../ui/Dialog";
import { download, toCsv } from "../ui/files";
import { ago, counted, number } from "../ui/format";
import { KindIcon } from "../ui/kinds";
import { DatasetLink } from "../ui/links";
import { Middle } from "../ui/Middle";
import { Loaded, Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { Chip } from "../ui/states";
import { Incomplete } from "./Incomplete";
import "./impact.css";

type Impact = Answer<"impact">;

const EFFECTS = [
  ["breaks", "Breaks", "red", "Its statement names it, and would fail."],
  ["dropped", "Dropped too", "red", "It came through a star."],
  ["stale", "Left stale", "yellow", "It lies below something that stops."],
  ["values", "Values change", "green", "It is computed from it."],
  ["rows", "Rows change", "yellow", "A join, filter or grouping depends on it."],
  ["unknown", "May change", "purple", "Column lineage is missing on the way."],
  ["mention", "Only named", "muted", "Its result does not depend on it."],
] as const;
const MOST_LISTED = 200;

function cellsOf({ nodes, dashboards, people, readers, tools, jobs, tests }: Impact) {
  return [
    ["what", "name", "column", "effect", "detail"],
    ...EFFECTS.flatMap(([effect]) =>
      nodes
        .filter((node) => node.effect === effect)
        .map((node) => [node.kind, node.name, node.column, effect, `depth ${node.depth}`]),
    ),
    ...dashboards.map((each) => [
      "dashboard",
      each.name,
      null,
      each.effect,
      each.owners.join(", "),
    ]),
    ...people.map((each) => ["owner", each.name, null, null, each.owns.join(", ")]),
    ...readers.map((each) => ["reader", each.name, null, null, each.datasets.join(", ")]),
    ...tools.map((each) => ["tool", each.name, null, null, each.datasets.join(", ")]),
    ...jobs.map((each) => ["job", each.name, null, null, each.file]),
    ...tests.map((each) => ["test", each.name, each.column, each.effect, each.dataset]),
  ];
}

export function ImpactDialog() {
  const { atlas } = useWorld();
  const { params } = useRoute();
  const [name, drop] = [params.get("impact") ?? "", params.has("drop")];
  const answer = useAnswer("impact", { name, drop });
  const { id, column } = startOf(name);
  const title =
    atlas.jobs.get(name)?.name ?? [atlas.datasets.get(id)?.name, column].filter(Boolean).join(".");
  const copying = useMutation({
    mutationFn: async (impact: Impact) =>
      navigator.clipboard.writeText(toCsv(cellsOf(impact), "\t")),
  });
  const impact = answer.data;
  const isCopied = copying.isSuccess && copying.variables === impact;
  const header = (
    <>
      <h2 className="row grow">
        <span className="muted">Impact</span>
        <Middle text={title} />
      </h2>
      {!isOffline && (
        <Segmented
          label="If it is"
          value={drop ? "drop" : "change"}
          options={[
            ["change", "Change"],
            ["drop", "Drop"],
          ]}
          onChange={(value) => setParams({ drop: value === "drop" ? "on" : null })}
        />
      )}
    </>
  );
  return (
    <Dialog
      label={`Impact of ${title}`}
      header={header}
      onClose={() => setParams({ impact: null, drop: null })}
    >
      <div className="dialog-body impact" tabIndex={0}>
        <Loaded answer={answer}>{(found) => <Sections impact={found} />}</Loaded>
      </div>
      {impact && (
        <div className="dialog-footer row">
          <span className="muted small grow" role="status">
            {copying.error
              ? "The browser did not allow copying. Download it instead."
              : `${counted(new Set(impact.nodes.map((node) => node.id)).size, "dataset")} affected`}
          </span>
          <button type="button" className="button" onClick={() => copying.mutate(impact)}>
            {isCopied ? <Check aria-hidden size={14} /> : <Copy aria-hidden size={14} />}
            {isCopied ? "Copied" : "Copy"}
          </button>
          <button
            type="button"
            className="button"
            onClick={() =>
              download("impact", `impact of ${title}.csv`, toCsv(cellsOf(impact)), "text/csv")
            }
          >
            <Download aria-hidden size={14} />
            Download
          </button>
        </div>
      )}
    </Dialog>
  );
}

function Sections({ impact }: { impact: Impact }) {
  const { nodes, dashboards, people, jobs, tests } = impact;
  const aside = (text: string | null) => (
    <span className="muted small row">
      <Middle text={text ?? ""} />
    </span>
  );
  const reader = (each: Impact["readers"][number]) => (
    <>
      <Middle text={each.name} />
      {aside([...each.teams, counted(each.queries, "query", "queries"), ago(each.last)].join(", "))}
    </>
  );
  return (
    <>
      {!nodes.length && <Notice title="Nothing is built from it" />}
      <Incomplete {...impact} />
      {EFFECTS.map(([effect, title, colour, meaning]) => (
        <Section
          key={effect}
          title={title}
          colour={colour}
          meaning={meaning}
          items={[...grouped(nodes, (node) => (node.effect === effect ? [node.id] : []))]}
        >
          {([id, own]) => (
            <>
              <DatasetLink id={id} />
              {aside(own.flatMap((node) => node.column ?? []).join(", "))}
            </>
          )}
        </Section>
      ))}
      <Section title="Dashboards" items={dashboards}>
        {(each) => (
          <>
            <span className="row">
              <KindIcon kind={each.kind} size={14} />
              <Middle text={each.name} />
            </span>
            {aside(each.owners.join(", "))}
          </>
        )}
      </Section>
      <Section title="Owners to tell" items={people}>
        {(each) => (
          <>
            <Middle text={each.name} />
            {aside(each.owns.join(", "))}
          </>
        )}
      </Section>
      <Section title="People who read it" items={impact.readers}>
        {reader}
      </Section>
      <Section title="Tools that read it" items={impact.tools}>
        {reader}
      </Section>
      <Section title="Jobs" items={jobs}>
        {(each) => (
          <>
            <Middle text={each.name} />
            {aside(each.file)}
          </>
        )}
      </Section>
      <Section title="Tests" items={tests}>
        {(each) => (
          <>
            <Middle text={each.name} />
            {aside(each.dataset)}
          </>
        )}
      </Section>
    </>
  );
}

interface SectionProps<Item> {
  title: string;
  colour?: string;
  meaning?: string;
  items: Item[];
  children: (item: Item) => ReactNode;
}

function Section<Item>({ title, colour, meaning, items, children }: SectionProps<Item>) {
  if (!items.length) return null;
  return (
    <section aria-label={title}>
      <h3 className="row">
        <Chip colour={colour}>
          {title} · {number(items.length)}
        </Chip>
        {meaning}
      </h3>
      <ul>
        {items.slice(0, MOST_LISTED).map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
        {items.length > MOST_LISTED && (
          <li className="muted">
            The download has the other {number(items.length - MOST_LISTED)}.
          </li>
        )}
      </ul>
    </section>
  );
}
