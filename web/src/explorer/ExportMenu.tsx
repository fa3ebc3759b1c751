import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { isOffline } from "../api/offline";
import type { Colouring } from "../graph/colouring";
import type { Drawing } from "../graph/drawing";
import { pictureOf, toPdf, toPng } from "../graph/picture";
import { useWorld } from "../model/world";
import { download, toCsv } from "../ui/files";
import { Menu } from "../ui/Menu";
import { asCells, type Connection } from "../views/Connections";

const TYPES = { png: "image/png", svg: "image/svg+xml", pdf: "application/pdf", csv: "text/csv" };
type Format = keyof typeof TYPES;
// The PDF library is loaded only when it is needed, which an exported file cannot do.
const FORMATS = (Object.keys(TYPES) as Format[]).filter((format) => format !== "pdf" || !isOffline);

interface Props {
  name: string;
  drawing: Drawing | undefined;
  colouring: Colouring;
  connections: () => Connection[];
}

export function ExportMenu({ name, drawing, colouring, connections }: Props) {
  const world = useWorld();
  const exporting = useMutation({
    async mutationFn(format: Format) {
      const picture = () => pictureOf(drawing as Drawing, colouring, world);
      const makers = {
        csv: () => toCsv(asCells(connections())),
        svg: () => picture().svg,
        png: () => toPng(picture()),
        pdf: () => toPdf(picture()),
      };
      download(
        format === "csv" ? "connections" : "picture",
        `${name}.${format}`,
        await makers[format](),
        TYPES[format],
      );
    },
  });
  return (
    <>
      {exporting.error && <span role="alert">The export failed: {exporting.error.message}</span>}
      <Menu
        align="end"
        label={
          <>
            <Download aria-hidden size={14} />
            Export
          </>
        }
      >
        {FORMATS.map((format) => (
          <button
            key={format}
            type="button"
            className="menu-item"
            disabled={!drawing && format !== "csv"}
            onClick={() => exporting.mutate(format)}
          >
            {format.toUpperCase()}
          </button>
        ))}
      </Menu>
    </>
  );
}
