// The drawing as a file of its own: SVG, and from that PNG and PDF.
import { jsPDF } from "jspdf";
import type { World } from "../model/world";
import { badgeOf, changeOf, PRESENCES } from "../past/marks";
import { paintOf, WIRE_LOOKS, wireColour, type Colouring } from "./colouring";
import { bounds, type Drawing } from "./drawing";
import { MOST_ROWS, portOf, textWidth } from "./scene";

const MARGIN = 24;
// What every browser's canvas can hold.
const [LONGEST_SIDE, MOST_PIXELS] = [16_000, 60_000_000];

export interface Picture {
  svg: string;
  width: number;
  height: number;
}

function shortened(text: string, room: number, font: string) {
  const letters = [...text];
  const cut = (kept: number) =>
    `${letters.slice(0, kept >> 1).join("")}…${letters.slice(-(kept - (kept >> 1))).join("")}`;
  if (textWidth(text, font) <= room) return text;
  let kept = Math.min(letters.length, 120);
  while (kept > 2 && textWidth(cut(kept), font) > room) kept--;
  return cut(kept);
}

export function pictureOf(
  { scene, boxes, lines }: Drawing,
  colouring: Colouring,
  world: World,
): Picture {
  const theme = getComputedStyle(document.documentElement);
  const colour = (name: string) => theme.getPropertyValue(`--${name}`).trim();
  const whole = bounds([...boxes.values()]);
  const [x, y, width, height] = [
    whole.x - MARGIN,
    whole.y - MARGIN,
    Math.ceil(whole.width) + 2 * MARGIN,
    Math.ceil(whole.height) + 2 * MARGIN,
  ];
  const root = document.createElementNS("http://www.w3.org/2000/svg", "svg");

  function add(name: string, attributes: object, text = "", parent: Element | null = root) {
    const element = parent
      ? parent.appendChild(document.createElementNS(root.namespaceURI, name))
      : root;
    Object.entries(attributes).forEach(
      ([key, value]) => value !== undefined && element.setAttribute(key, String(value)),
    );
    if (text) element.textContent = text.replace(/\p{Cc}/gu, " ");
  }

  function write(
    text: string,
    left: number,
    top: number,
    room: number,
    size: number,
    fill: string,
    more: object = {},
  ) {
    add(
      "text",
      { x: left, y: top, "font-size": size, fill: colour(fill), ...more },
      shortened(text, room, `600 ${size}px`),
    );
  }

  add(
    "svg",
    {
      viewBox: `${x} ${y} ${width} ${height}`,
      width,
      height,
      "font-family": "Inter, Helvetica, Arial, sans-serif",
    },
    "",
    null,
  );
  add("rect", { x, y, width, height, fill: colour("ground") });
  for (const frame of scene.frames) {
    const box = boxes.get(frame.id) ?? whole;
    add("rect", { ...box, rx: 14, fill: colour("raised"), stroke: colour("line") });
    write(frame.title, box.x + 16, box.y + 26, box.width - 32, 13, "muted");
  }
  for (const { wire, path, head, middle } of lines) {
    const ink = colour(wire.isDim ? "line" : wireColour(wire));
    add("path", {
      d: path,
      fill: "none",
      stroke: ink,
      "stroke-width": 1.4,
      "stroke-dasharray": WIRE_LOOKS[wire.effect]?.dashes,
    });
    add("path", { d: head, fill: ink });
    const change = changeOf(wire.links);
    if (!change) continue;
    add("circle", { cx: middle.x, cy: middle.y, r: 8, fill: ink });
    const centred = { "text-anchor": "middle" };
    write(PRESENCES[change].sign, middle.x, middle.y + 4.5, 16, 14, "surface", centred);
  }
  for (const card of scene.cards) {
    const box = boxes.get(card.id) ?? whole;
    const paint = card.isDim ? undefined : paintOf(card, colouring, world);
    const [left, right, room] = [box.x + 12, box.x + box.width - 10, box.width - 22];
    add("rect", {
      ...box,
      rx: 9,
      fill: colour(card.isDim ? "ground" : "surface"),
      stroke: colour("line-strong"),
    });
    write(card.title, left, box.y + 22, room, 13, card.isDim ? "muted" : "text", {
      "font-weight": 600,
    });
    const badge = badgeOf(world.atlas, card.members);
    const ink = badge?.change ? PRESENCES[badge.change].colour : "text";
    if (badge) write(badge.text, left, box.y - 4, room, 11, ink, { "font-weight": 600 });
    const remark = paint?.text ?? paint?.label ?? "";
    write(card.subtitle, left, box.y + 40, room - textWidth(remark, "11px") - 4, 11, "muted");
    if (paint) write(remark, right, box.y + 40, room, 11, paint.colour, { "text-anchor": "end" });
    for (const row of card.rows?.slice(0, MOST_ROWS) ?? []) {
      const top = box.y + portOf(card, row.name) + 4;
      write(row.name, left, top, room - (row.mark ? 66 : 0), 12, "text");
      if (row.mark) write(row.mark, right, top, room, 11, "muted", { "text-anchor": "end" });
    }
    const others = (card.rows?.length ?? 0) - MOST_ROWS;
    if (others > 0) write(`and ${others} more`, left, box.y + box.height - 12, room, 12, "muted");
  }
  return { svg: new XMLSerializer().serializeToString(root), width, height };
}

export async function toPng({ svg, width, height }: Picture) {
  const scale = Math.min(
    2,
    LONGEST_SIDE / Math.max(width, height),
    Math.sqrt(MOST_PIXELS / (width * height)),
  );
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(Math.floor(width * scale), Math.floor(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return (await canvas.convertToBlob()).arrayBuffer();
}

/** As an image, since a PDF's built-in fonts hold few of the letters that names can have. */
export async function toPdf(picture: Picture) {
  const png = await toPng(picture);
  const scale = Math.min(0.75, 14_000 / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width * scale, picture.height * scale];
  const pdf = new jsPDF({
    unit: "pt",
    format: [width, height],
    orientation: width > height ? "landscape" : "portrait",
  });
  return pdf
    .addImage(new Uint8Array(png), "PNG", 0, 0, width, height, undefined, "FAST")
    .output("arraybuffer");
}
