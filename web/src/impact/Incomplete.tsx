import { counted } from "../ui/format";
import { Chip } from "../ui/states";

/** Says why an impact may lack something. */
export function Incomplete({ truncated, problems }: { truncated: boolean; problems: unknown[] }) {
  if (!truncated && !problems.length) return null;
  return (
    <p className="small">
      <Chip colour="orange">May be incomplete</Chip>{" "}
      {truncated
        ? "The answer was cut short."
        : `${counted(problems.length, "problem")} on the way could hide more.`}
    </p>
  );
}
