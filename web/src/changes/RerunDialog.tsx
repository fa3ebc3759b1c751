import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { question, usePlace } from "../api/hooks";
import { isOffline } from "../api/offline";
import type { Run } from "../api/types";
import { href, setParams, useRoute } from "../shell/route";
import { counted } from "../ui/format";
import { MenuChoice } from "../ui/Menu";
import { Loaded } from "../ui/Notice";
import { Confirmation, useConfirmed } from "./Confirmation";
import { RerunPlan } from "./RerunPlan";

const FOLLOW_MS = 800;
const OPTIONS = [
  ["downstream_only", "Only what lies below it"],
  ["full_refresh", "Full refresh"],
] as const;

/** `of` is a dataset's or a job's id. */
export function RerunButton({ of }: { of: string }) {
  const { revision } = usePlace();
  if (isOffline || revision !== undefined) return null;
  return (
    <button type="button" className="button" onClick={() => setParams({ rerun: of })}>
      <Play aria-hidden size={14} />
      Rerun…
    </button>
  );
}

/** `crypto.randomUUID` is missing from pages that are served without TLS. */
function newRunId() {
  const digit = () => (crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) % 16;
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => digit().toString(16));
}

/** The runs below a rerun that is under way, once the server has recorded its start. */
function useFollowed(runId: string | null | undefined): Run[] | undefined {
  const place = usePlace();
  const often = { refetchInterval: FOLLOW_MS, gcTime: 0 };
  const going = useQuery({
    ...question(place, "runs", { state: ["RUNNING"], top_level: true }),
    ...often,
    enabled: ({ state }) => !!runId && !state.data?.runs.some((run) => run.run_id === runId),
  });
  const enabled = going.data?.runs.some((run) => run.run_id === runId) ?? false;
  const run = useQuery({ ...question(place, "run", { run_id: runId ?? "" }), ...often, enabled });
  return run.data?.steps.map((step) => step.run);
}

export function RerunDialog() {
  const name = useRoute().params.get("rerun") ?? "";
  const [options, setOptions] = useState({ downstream_only: false, full_refresh: false });
  const [skip, setSkip] = useState<string[]>([]);
  const asked = { name, skip, ...options };
  const { preview, edit, state } = useConfirmed("plan_rerun", asked, "rerun");
  const runs = useFollowed(edit.isPending ? edit.variables.run_id : undefined);
  const [plan, ended] = [preview.data, edit.data];
  const isPlanning = !edit.isPending && !ended;
  const count = plan?.steps.filter((step) => step.state === "planned").length ?? 0;
  const action = {
    ...{
      ...state,
      label: `Run ${counted(count, "job")}`,
      gerund: "Rerunning",
      role: "admin" as const,
    },
    obstacle: plan && !count ? "There is no job that can be run." : undefined,
    warnings: [plan?.ok === false && "Run these although the others cannot run"],
    perform: () => edit.mutate({ ...asked, plan: plan?.plan, run_id: newRunId() }),
  };
  const runId = ended?.run_id ?? (runs && edit.variables?.run_id);
  return (
    <Confirmation
      title={`Rerun ${plan?.name ?? ""}`}
      setting="rerun"
      action={isPlanning ? action : undefined}
    >
      {isPlanning ? (
        <div className="row wrap">
          {OPTIONS.map(([key, label]) => (
            <MenuChoice
              key={key}
              isOn={options[key]}
              onChange={() => setOptions({ ...options, [key]: !options[key] })}
            >
              {label}
            </MenuChoice>
          ))}
        </div>
      ) : (
        <p role="status">
          <strong>
            {ended ? (ended.ok ? "The rerun succeeded." : "The rerun failed.") : "Running."}
          </strong>{" "}
          {!ended && "It goes on if you close this. "}
          {runId && (
            <a className="link-button" href={href("runs", runId)}>
              Open the run
            </a>
          )}
        </p>
      )}
      <Loaded answer={preview}>
        {(found) => (
          <RerunPlan
            rerun={ended ?? found}
            runs={ended ? undefined : runs}
            leftOut={skip}
            onLeaveOut={isPlanning ? setSkip : undefined}
          />
        )}
      </Loaded>
    </Confirmation>
  );
}
