import type { UseMutationResult } from "@tanstack/react-query";
import type { Schemas } from "../api/types";
import { cut } from "../ui/cells";
import { Copy } from "../ui/Copy";
import { Dialog } from "../ui/Dialog";
import { Grid, type GridColumn } from "../ui/Grid";
import { Notice } from "../ui/Notice";
import { Chip } from "../ui/states";
import { useEnding, when } from "./pieces";

type Token = Schemas["TokenRecord"];

interface Props {
  tokens: Token[];
  revoke: UseMutationResult<unknown, Error, { token_id?: string }>;
}

export function TokenGrid({ tokens, revoke }: Props) {
  const revoking = useEnding(revoke);
  const columns: GridColumn<Token>[] = [
    { title: "Id", width: "110px", cell: (token) => <code>{token.id}</code> },
    {
      title: "For",
      cell: ({ user, kind, space }) => (
        <>
          {cut(user)}
          {kind === "personal" && <Chip>Personal</Chip>}
          {!space && <Chip>All their spaces</Chip>}
        </>
      ),
    },
    { title: "Role", width: "60px", cell: (token) => token.role },
    { title: "Created", width: "170px", cell: (token) => when(token.created) },
    {
      title: "Expires",
      width: "170px",
      cell: (token) => (token.expired ? <Chip colour="red">Expired</Chip> : when(token.expires)),
    },
    { title: "Last used", width: "170px", cell: (token) => when(token.last_used) },
    {
      title: "Actions",
      width: "70px",
      cell: ({ id, user }) =>
        revoking.button({
          verb: "Revoke",
          what: `the token ${id} of ${user}`,
          effect: "It stops working at once, on every server and in the gateway.",
          body: { token_id: id },
        }),
    },
  ];
  if (!tokens.length) return <Notice title="No tokens" />;
  return (
    <>
      <Grid label="Tokens" rows={tokens} columns={columns} minWidth={1000} />
      {revoking.dialog}
    </>
  );
}

export function ShownOnce({ secret, onClose }: { secret: string; onClose: () => void }) {
  return (
    <Dialog label="New token" header={<h2 className="grow">New token</h2>} onClose={onClose}>
      <div className="dialog-body stack">
        <p>Copy it now. Only its hash is kept, so it cannot be shown again.</p>
        <div className="row">
          <input
            className="input"
            style={{ flex: 1 }}
            aria-label="Secret"
            readOnly
            value={secret}
          />
          <Copy text={secret} what="the token" />
        </div>
        <p className="muted">
          The CLI and Python take it as <code>LINEAL_TOKEN</code>, and the gateway as the password.
        </p>
      </div>
    </Dialog>
  );
}
