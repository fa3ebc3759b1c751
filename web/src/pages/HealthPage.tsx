import { ChevronRight } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { isOffline } from "../api/offline";
import type { Answer } from "../api/types";
import { Drift } from "../changes/Drift";
import { Bar } from "../ui/Bar";
import { Figures } from "../ui/Figures";
import { counted } from "../ui/format";
import { Loaded } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { Some } from "../ui/Some";
import { Chip } from "../ui/states";
import { useNamed } from "./runs/useNamed";
import { UnusedFields } from "./UnusedFields";
import "./health.css";

type Health = Answer<"health">;

export function HealthPage() {
  const answer = useAnswer("health", {});
  return (
    <Page title="Health">
      <div className="page-body">
        <Loaded answer={answer}>{(health) => <Report {...health} />}</Loaded>
      </div>
    </Page>
  );
}

function Report({ long_chains: chains, orphans, cycles, ...health }: Health) {
  const named = useNamed();
  const longest = chains[0]?.length;
  return (
    <>
      <Figures
        of={[
          { label: "Datasets", value: health.datasets },
          { label: "Dependencies", value: health.dependencies },
          { label: "Longest chain", value: longest ? counted(longest, "dataset") : "Under 3" },
          { label: "Orphans", value: orphans.length },
          { label: "Cycles", value: cycles.length },
        ]}
      />
      <Drift />
      <div className="panels even">
        <Section title="Highest fan-out" note="Datasets built directly from it">
          <Degrees degrees={health.fan_out} />
        </Section>
        <Section title="Highest fan-in" note="Datasets that it reads directly">
          <Degrees degrees={health.fan_in} />
        </Section>
      </div>
      {cycles.length > 0 && (
        <Section title="Cycles" note="Datasets that all feed each other">
          <Chains chains={cycles} />
        </Section>
      )}
      {orphans.length > 0 && (
        <Section title="Orphans" note="Nothing feeds them, and nothing reads them">
          <Some of={orphans} first={12} className="lines columns">
            {named}
          </Some>
        </Section>
      )}
      {!isOffline && <UnusedFields />}
      {chains.length > 0 && (
        <Section title="Longest chains" note="A delay at the start holds up all the rest">
          <Chains chains={chains} isOrdered />
        </Section>
      )}
    </>
  );
}

function Degrees({ degrees }: { degrees: Health["fan_in"] }) {
  const named = useNamed();
  const most = degrees[0]?.count;
  if (!most) return <p className="muted">There is no dependency yet.</p>;
  return (
    <Some of={degrees}>
      {({ name, count }) => (
        <>
          {named(name)}
          <Bar count={count} most={most} />
        </>
      )}
    </Some>
  );
}

function Chains({ chains, isOrdered }: { chains: string[][]; isOrdered?: boolean }) {
  const named = useNamed({ withGroup: false });
  return (
    <Some of={chains} className="entries">
      {(chain) => (
        <div className="chain">
          <Chip>{counted(chain.length, "dataset")}</Chip>
          <div className="row wrap">
            {chain.map((name, index) => (
              <span key={index} className="row chain-link">
                {named(name)}
                {index < chain.length - 1 &&
                  (isOrdered ? <ChevronRight aria-hidden size={14} className="muted" /> : "·")}
              </span>
            ))}
          </div>
        </div>
      )}
    </Some>
  );
}
