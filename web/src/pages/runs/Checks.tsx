import { CircleCheck, CircleMinus, CircleX } from "lucide-react";
import type { Answer } from "../../api/types";
import { NONE } from "../../ui/cells";
import { Grid, type GridColumn } from "../../ui/Grid";
import { Middle } from "../../ui/Middle";
import { Section } from "../../ui/Section";
import { Chip } from "../../ui/states";

type Check = Answer<"run">["checks"][number];

const FAILED = { label: "Failed", colour: "red", Icon: CircleX };
const SKIPPED = { label: "Skipped", colour: "muted", Icon: CircleMinus };
const PASSED = { label: "Passed", colour: "green", Icon: CircleCheck };

const verdictOf = ({ passed }: Check) => (passed === null ? SKIPPED : passed ? PASSED : FAILED);
const text = (value: string | null) => (value ? <Middle text={value} /> : NONE);

function Verdict({ label, colour, Icon }: typeof PASSED) {
  return (
    <Chip colour={colour}>
      <Icon aria-hidden size={12} />
      {label}
    </Chip>
  );
}

const COLUMNS: GridColumn<Check>[] = [
  { title: "Result", width: "84px", cell: (check) => <Verdict {...verdictOf(check)} /> },
  { title: "Check", width: "minmax(0, 3fr)", cell: (check) => text(check.name) },
  {
    title: "On",
    width: "minmax(0, 3fr)",
    cell: (check) => text([check.dataset, check.column].filter(Boolean).join(".")),
  },
  { title: "Severity", width: "70px", cell: (check) => text(check.severity) },
  { title: "Expected", cell: (check) => text(check.expected) },
  { title: "Actual", cell: (check) => text(check.actual) },
];

export function Checks({ checks }: { checks: Check[] }) {
  const groups = [FAILED, SKIPPED, PASSED].map((verdict) => ({
    verdict,
    own: checks.filter((check) => verdictOf(check) === verdict),
  }));
  const tally = groups
    .filter(({ own }) => own.length)
    .map(({ verdict, own }) => `${own.length} ${verdict.label.toLowerCase()}`);
  const rows = groups.flatMap(({ own }) => own);
  return (
    <Section title="Checks applied" note={tally.join(", ")} isBare>
      <Grid label="Checks" rows={rows} columns={COLUMNS} maxHeight={420} />
    </Section>
  );
}
