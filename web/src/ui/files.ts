import { isOffline } from "../api/offline";
import { post } from "../api/transport";
import { currentSpace } from "../shell/route";

/** Saves a file that was made here, and tells the audit log, which cannot know of it otherwise. */
export function download(what: string, name: string, content: BlobPart, type: string) {
  save(name, content, type);
  // The file is saved already, and a server that has gone is told of by the page's banner.
  if (!isOffline) record(what, name, new Blob([content])).catch(() => undefined);
}

async function record(what: string, name: string, file: Blob) {
  const space = currentSpace();
  // Browsers hash only on HTTPS and loopback.
  const hash = isSecureContext
    ? await crypto.subtle.digest("SHA-256", await file.arrayBuffer())
    : [];
  const digest = [...new Uint8Array(hash)]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("");
  const dot = name.lastIndexOf(".");
  const deed = { what, subject: name.slice(0, dot), format: name.slice(dot + 1), digest };
  await post("internal/record-export", { space }, deed);
}

export function save(name: string, content: BlobPart, type: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name.replace(/[^\p{L}\p{N}._-]+/gu, "_");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

type Cell = string | number | null | undefined;

/** A spreadsheet would run a cell that starts like a formula. */
function inert(cell: Cell) {
  return typeof cell === "string" && /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : String(cell ?? "");
}

export function toCsv(rows: Cell[][], separator = ",") {
  const quoted = (text: string) =>
    /["\n\r,\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  return rows.map((row) => `${row.map(inert).map(quoted).join(separator)}\n`).join("");
}
