import { Pencil, Plus } from "lucide-react";
import { useAnswer, usePlace } from "../api/hooks";
import type { Schemas } from "../api/types";
import { useWorld } from "../model/world";
import { useRoute } from "../shell/route";
import { cut } from "../ui/cells";
import { TextFilter } from "../ui/filters";
import { counted, number } from "../ui/format";
import { Grid } from "../ui/Grid";
import { DatasetLink } from "../ui/links";
import { Empty, Loaded } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Chip } from "../ui/states";
import { drafts } from "./drafts";
import { editorAddress } from "./tables";

export function VirtualPage() {
  const { canEdit } = usePlace();
  const answer = useAnswer("views", {});
  const wanted = (useRoute().params.get("find") ?? "").toLowerCase();
  const count = answer.data && counted(answer.data.views.length, "virtual dataset");
  const actions = canEdit && (
    <a className="button primary" href={editorAddress()}>
      <Plus aria-hidden size={14} /> New virtual dataset
    </a>
  );
  return (
    <Page title="Virtual datasets" marks={<span className="muted">{count}</span>} actions={actions}>
      {Boolean(answer.data?.views.length) && (
        <div className="toolbar">
          <TextFilter label="Find a virtual dataset" />
        </div>
      )}
      <div className="page-body">
        {canEdit && <Unsaved />}
        <Loaded answer={answer}>
          {({ views }) =>
            views.length ? (
              <List views={views.filter((each) => each.name.toLowerCase().includes(wanted))} />
            ) : (
              <Empty title="No virtual datasets yet">
                {"A virtual dataset is a saved query over scanned databases and files. It has " +
                  "column lineage at once, and BI tools read it through `lineal gateway`."}
              </Empty>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

function Unsaved() {
  const { atlas } = useWorld();
  const addresses = drafts.under(editorAddress());
  const sourceOf = (address: string) => atlas.datasets.get(address.split("from=")[1] ?? "")?.name;
  return addresses.map((address) => (
    <p key={address} className="callout row">
      <span className="grow">
        You have an unsaved draft{sourceOf(address) && ` from ${sourceOf(address)}`}.
      </span>
      <a className="button" href={address}>
        Go on with it
      </a>
    </p>
  ));
}

function List({ views }: { views: Schemas["ViewSummary"][] }) {
  const { canEdit } = usePlace();
  return (
    <Grid
      label="Virtual datasets"
      rows={views}
      columns={[
        {
          title: "Name",
          width: "minmax(0, 2fr)",
          cell: ({ id, name, broken }) => (
            <>
              <DatasetLink id={id} name={name} />
              {broken && <Chip colour="red">Broken</Chip>}
              {drafts.get(editorAddress(name)) !== null && <Chip colour="yellow">Unsaved</Chip>}
            </>
          ),
        },
        { title: "Description", width: "minmax(0, 2fr)", cell: (row) => cut(row.description) },
        { title: "Reads", width: "minmax(0, 2fr)", cell: (row) => cut(row.reads.join(", ")) },
        { title: "Columns", width: "64px", isNumber: true, cell: (row) => number(row.columns) },
        {
          title: "Edit",
          head: <span className="unseen">Edit</span>,
          width: "30px",
          cell: ({ name }) =>
            canEdit && (
              <a
                className="button quiet icon"
                aria-label={`Edit ${name}`}
                href={editorAddress(name)}
              >
                <Pencil aria-hidden size={14} />
              </a>
            ),
        },
      ]}
    />
  );
}
