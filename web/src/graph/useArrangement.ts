import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { Arrangement, Direction, Request } from "./arrange";
import Arranger from "./arrange.worker?worker&inline";
import { sizeOf, type Scene } from "./scene";

const SPARE_PLACES = 40;

// One is kept warm. A busy one is ended when its answer is no longer wanted.
let idle: Worker | undefined = new Arranger();

function arranged(request: Request, signal: AbortSignal) {
  const worker = idle ?? new Arranger();
  idle = undefined;
  return new Promise<Arrangement>((resolve, reject) => {
    const stop = () => worker.terminate();
    signal.addEventListener("abort", stop);
    worker.onerror = (event) =>
      reject(new Error(`The graph could not be laid out: ${event.message}`));
    worker.onmessage = (event: MessageEvent<Arrangement>) => {
      signal.removeEventListener("abort", stop);
      idle?.terminate();
      idle = worker;
      resolve(event.data);
    };
    worker.postMessage(request);
  });
}

/** `kept` itself where it has a place for every card, else one with room for the cards of both. */
function widened(kept: Request, wanted: Request): Request {
  const nodes = new Map(kept.nodes.map((node) => [node.id, node]));
  const unplaced = wanted.nodes.filter(({ id, frame, width, height }) => {
    const place = nodes.get(id);
    return !place || place.frame !== frame || place.height !== height || place.width < width;
  });
  if (!unplaced.length) return kept;
  for (const node of unplaced) nodes.set(node.id, node);
  if (nodes.size > 2 * wanted.nodes.length + SPARE_PLACES) return wanted;
  const pairs = new Map([...kept.pairs, ...wanted.pairs].map((pair) => [pair.join(), pair]));
  return { ...wanted, nodes: [...nodes.values()], pairs: [...pairs.values()] };
}

/**
 * A scene that only changes its looks keeps its layout. So do the scenes of one `series`, until
 * one has a card that none before it had: then `room` grows.
 */
export function useArrangement(scene: Scene, direction: Direction, series: string | null) {
  const wanted = useMemo((): Request => {
    const wires = scene.wires.toSorted(
      (a, b) => b.links.length + b.edges.length - a.links.length - a.edges.length,
    );
    const pairs = new Map(
      wires.map(({ source, target }) => [
        `${source} > ${target}`,
        [source, target] as [string, string],
      ]),
    );
    const nodes = scene.cards.map((card) => ({ id: card.id, frame: card.frame, ...sizeOf(card) }));
    return { direction, nodes, pairs: [...pairs.values()] };
  }, [scene, direction]);
  const [kept, setKept] = useState({ series, request: wanted });
  const goesOn = series !== null && series === kept.series;
  const request = goesOn ? widened(kept.request, wanted) : wanted;
  if (series !== kept.series || (goesOn && request !== kept.request)) setKept({ series, request });
  const key = useMemo(() => JSON.stringify(request), [request]);
  const layout = useQuery({
    queryKey: ["(layout)", key],
    queryFn: ({ signal }) => arranged(request, signal),
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 60_000,
  });
  return { layout, room: series === null ? 0 : request.nodes.length };
}
