import { Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { useHasRole } from "../ui/roles";
import { Tabs } from "../ui/Tabs";
import { PeopleTab } from "./PeopleTab";
import { SessionsTab } from "./SessionsTab";
import { TeamsTab } from "./TeamsTab";
import { TokensTab } from "./TokensTab";

const TABS = [
  { path: "people", label: "People", Shown: PeopleTab },
  { path: "teams", label: "Teams", Shown: TeamsTab },
  { path: "tokens", label: "Tokens", Shown: TokensTab },
  { path: "sessions", label: "Sessions", Shown: SessionsTab },
];

/** `id` is the tab. */
export function AdminPage({ id }: { id: string }) {
  const isAdmin = useHasRole("admin");
  const tab = TABS.find((each) => each.path === (id || "people"));
  if (!isAdmin) return <Notice title="This page is for the space's admins" />;
  if (!tab) return <Notice title="There is no such page" />;
  return (
    <Page title="Admin">
      <Tabs page="admin" tabs={TABS} chosen={tab.path} />
      <div className="page-body">
        <tab.Shown />
      </div>
    </Page>
  );
}
