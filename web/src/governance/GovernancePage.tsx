import { TimeButton } from "../past/TimeBar";
import { Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { useHasRole } from "../ui/roles";
import { Tabs } from "../ui/Tabs";
import { AuditLogTab } from "./AuditLogTab";
import { ModelsTab } from "./ModelsTab";
import { RulesTab } from "./tags/RulesTab";
import { SuggestionsTab } from "./tags/SuggestionsTab";
import { TagsTab } from "./tags/TagsTab";
import "./governance.css";

const TABS = [
  { path: "tags", label: "Tags", Shown: TagsTab },
  { path: "suggestions", label: "Suggestions", Shown: SuggestionsTab },
  { path: "rules", label: "Rules", Shown: RulesTab },
  { path: "models", label: "Models", Shown: ModelsTab },
  { path: "log", label: "Audit log", Shown: AuditLogTab },
];

/** `id` is the tab. */
export function GovernancePage({ id }: { id: string }) {
  const isAdmin = useHasRole("admin");
  const tab = TABS.find((each) => each.path === (id || "tags"));
  if (!tab) return <Notice title="There is no such page" />;
  const listed = TABS.filter((each) => isAdmin || each.path !== "log");
  return (
    <Page title="Governance" actions={tab.path !== "log" && <TimeButton />}>
      <Tabs page="governance" tabs={listed} chosen={tab.path} />
      <div className="page-body">
        <tab.Shown />
      </div>
    </Page>
  );
}
