import { useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { question, usePlace } from "../../api/hooks";
import type { Answer } from "../../api/types";
import { usePasted } from "../../explorer/details";
import type { Scene } from "../../graph/scene";
import { useDrawnRevision } from "../../model/world";
import { heldIn } from "./standing";

// Each is a walk upstream on the server.
const MOST_ASKED = 30;

const tagsIn = (results: { data?: Answer<"tags_of"> }[]) =>
  results.flatMap(({ data }) => (data?.columns.length || data?.stopped.length ? data : []));

/** Adds tags to the rows of the cards that list columns, once those are drawn. */
export function useRowTags(scene: Scene): Scene {
  const place = { ...usePlace(), revision: useDrawnRevision() };
  const open = usePasted() === null ? scene.cards.filter((card) => card.rows?.length) : [];
  const queries = open
    .slice(0, MOST_ASKED)
    .map(({ id }) => question(place, "tags_of", { name: id }));
  const answers = useQueries({ queries, combine: tagsIn });
  return useMemo(() => {
    if (!answers.length) return scene;
    const held = new Map(answers.map((each) => [each.id, heldIn(each)]));
    const cards = scene.cards.map((card) => {
      const own = held.get(card.id);
      return own
        ? { ...card, rows: card.rows?.map((row) => ({ ...row, tags: own.get(row.name) })) }
        : card;
    });
    return { ...scene, cards };
  }, [scene, answers]);
}
