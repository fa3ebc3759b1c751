import { GitCompareArrows } from "lucide-react";
import { href } from "../shell/route";
import { TimeFilter } from "../ui/filters";
import { Page } from "../ui/Page";
import { Feed } from "./Feed";

export function ChangesPage() {
  const actions = (
    <>
      <TimeFilter />
      <a className="button" href={href("changes", "compare")}>
        <GitCompareArrows aria-hidden size={14} />
        Compare revisions
      </a>
    </>
  );
  return (
    <Page title="Changes" actions={actions}>
      <div className="page-body">
        <Feed />
      </div>
    </Page>
  );
}
