import {
  AppWindow,
  Bell,
  Box,
  BrainCircuit,
  ChartColumn,
  Cog,
  Eye,
  File,
  FileText,
  Folder,
  Gauge,
  Keyboard,
  LayoutDashboard,
  ListChecks,
  ListFilter,
  Radio,
  Shapes,
  SlidersHorizontal,
  SquareFunction,
  Table2,
  Workflow,
  Columns3,
  type LucideIcon,
} from "lucide-react";

const KINDS: Record<string, [LucideIcon, string]> = {
  table: [Table2, "blue"],
  view: [Eye, "teal"],
  file: [File, "orange"],
  stream: [Radio, "pink"],
  dashboard: [LayoutDashboard, "purple"],
  report: [FileText, "purple"],
  chart: [ChartColumn, "purple"],
  application: [AppWindow, "purple"],
  alert: [Bell, "red"],
  model: [BrainCircuit, "green"],
  feature_set: [ListChecks, "green"],
  semantic_model: [Shapes, "yellow"],
  metric: [Gauge, "yellow"],
  query: [ListFilter, "yellow"],
  parameter: [SlidersHorizontal, "muted"],
  typed_data: [Keyboard, "muted"],
  function: [SquareFunction, "muted"],
  column: [Columns3, "muted"],
  job: [Cog, "muted"],
  pipeline: [Workflow, "accent"],
  schema: [Folder, "accent"],
};

const known = (kind: string) => (Object.hasOwn(KINDS, kind) ? KINDS[kind] : undefined);

/** The name of a colour in tokens.css. */
export const kindColour = (kind: string) => known(kind)?.[1] ?? "muted";

interface Props {
  kind: string;
  /** The emoji or letters of a kind that the space defines. */
  icon?: string | null;
  size?: number;
}

export function KindIcon({ kind, icon, size = 16 }: Props) {
  if (icon) {
    const style = {
      flex: "none",
      width: size,
      fontSize: size - 2,
      lineHeight: 1,
      overflow: "hidden",
    };
    return (
      <span aria-hidden style={style}>
        {icon}
      </span>
    );
  }
  const Icon = known(kind)?.[0] ?? Box;
  return <Icon aria-hidden size={size} color={`var(--${kindColour(kind)})`} data-kind={kind} />;
}
