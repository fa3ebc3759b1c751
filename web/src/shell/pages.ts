import {
  Activity,
  ChartColumn,
  CodeXml,
  Cog,
  Database,
  FileCheck,
  HeartPulse,
  History,
  KeyRound,
  Layers,
  Plug,
  ScrollText,
  SearchCheck,
  ShieldCheck,
  Siren,
  SquareTerminal,
  TriangleAlert,
  Users,
  Waypoints,
  type LucideIcon,
} from "lucide-react";
import type { ComponentType } from "react";
import { AdminPage } from "../admin/AdminPage";
import { OwnTokensPage } from "../admin/OwnTokensPage";
import { isOffline } from "../api/offline";
import type { Answer } from "../api/types";
import { ChangesPage } from "../changes/ChangesPage";
import { ComparePage } from "../changes/ComparePage";
import { GovernancePage } from "../governance/GovernancePage";
import { ReportPage } from "../governance/reports/ReportPage";
import { OpenCount } from "../monitoring/badges";
import { IncidentPage } from "../monitoring/IncidentPage";
import { IncidentsPage } from "../monitoring/IncidentsPage";
import { WhyPage } from "../monitoring/WhyPage";
import { ConsolePage } from "../pages/console/ConsolePage";
import { DatasetPage } from "../pages/dataset/DatasetPage";
import { DatasetsPage } from "../pages/DatasetsPage";
import { HealthPage } from "../pages/HealthPage";
import { LineagePage } from "../pages/LineagePage";
import { ProblemsPage } from "../pages/ProblemsPage";
import { JobPage } from "../pages/runs/JobPage";
import { JobsPage } from "../pages/runs/JobsPage";
import { RunPage } from "../pages/runs/RunPage";
import { RunsPage } from "../pages/runs/RunsPage";
import { ScratchPage } from "../pages/ScratchPage";
import { SourcesPage } from "../pages/sources/SourcesPage";
import { QueriesPage } from "../pages/usage/QueriesPage";
import { UsagePage } from "../pages/usage/UsagePage";
import { EditorPage } from "../virtual/editor/EditorPage";
import { VirtualPage } from "../virtual/VirtualPage";

interface Section {
  path: string;
  label: string;
  Icon: LucideIcon;
  /** Without it, the sidebar does not list the section. */
  All?: ComponentType<{ id: string }>;
  One?: ComponentType<{ id: string }>;
  Count?: ComponentType;
  /** It works without a graph, as in a space whose first scan failed. */
  standsAlone?: boolean;
  /** Whose sidebar lists it, if not everyone's. */
  isFor?: (session: Answer<"session">, role?: string) => boolean;
}

const NEEDING_A_SERVER: Section[] = [
  {
    path: "incidents",
    label: "Incidents",
    Icon: Siren,
    All: IncidentsPage,
    One: IncidentPage,
    Count: OpenCount,
  },
  { path: "why", label: "Why", Icon: SearchCheck, One: WhyPage },
  { path: "changes", label: "Changes", Icon: History, All: ChangesPage, One: ComparePage },
  {
    path: "governance",
    label: "Governance",
    Icon: ShieldCheck,
    All: GovernancePage,
    One: GovernancePage,
  },
  { path: "reports", label: "Reports", Icon: FileCheck, All: ReportPage, One: ReportPage },
  { path: "virtual", label: "Virtual datasets", Icon: Layers, All: VirtualPage, One: EditorPage },
  { path: "usage", label: "Usage", Icon: ChartColumn, All: UsagePage },
  { path: "queries", label: "Queries", Icon: ScrollText, All: QueriesPage },
  { path: "sources", label: "Sources", Icon: Plug, All: SourcesPage, standsAlone: true },
  {
    path: "console",
    label: "SQL console",
    Icon: SquareTerminal,
    All: ConsolePage,
    standsAlone: true,
  },
  { path: "scratch", label: "Scratch SQL", Icon: CodeXml, All: ScratchPage, standsAlone: true },
  {
    path: "admin",
    label: "Admin",
    Icon: Users,
    All: AdminPage,
    One: AdminPage,
    standsAlone: true,
    isFor: (_, role) => role === "admin",
  },
  {
    path: "tokens",
    label: "My tokens",
    Icon: KeyRound,
    All: OwnTokensPage,
    standsAlone: true,
    isFor: (session) => session.longest_token !== null,
  },
];

export const PAGES: Section[] = [
  { path: "lineage", label: "Lineage", Icon: Waypoints, All: LineagePage },
  { path: "datasets", label: "Datasets", Icon: Database, All: DatasetsPage, One: DatasetPage },
  { path: "jobs", label: "Jobs", Icon: Cog, All: JobsPage, One: JobPage },
  { path: "runs", label: "Runs", Icon: Activity, All: RunsPage, One: RunPage },
  { path: "health", label: "Health", Icon: HeartPulse, All: HealthPage },
  { path: "problems", label: "Problems", Icon: TriangleAlert, All: ProblemsPage },
  ...(isOffline ? [] : NEEDING_A_SERVER),
];
