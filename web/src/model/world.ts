import { createContext, use } from "react";
import { usePlace } from "../api/hooks";
import { atlasOf, type Atlas } from "./atlas";
import type { Part } from "./gathering";
import { statusesOf, type Statuses } from "./statuses";

export interface World {
  atlas: Atlas;
  statuses: Statuses;
  revision?: number;
  /** Set where the atlas has only some parts of the space. */
  large?: {
    parts: Part[];
    /** Makes an atlas load the datasets that it is asked for and lacks. */
    seeking: (atlas: Atlas) => Atlas;
    isLoading: boolean;
    isCut: boolean;
  };
}

const nothing = atlasOf({ datasets: [], dependencies: [], icons: {} }, []);

export const NO_WORLD: World = { atlas: nothing, statuses: statusesOf(nothing, []) };
export const WorldContext = createContext(NO_WORLD);
export const useWorld = () => use(WorldContext);

/** In the past, the revision on screen. The one asked for may turn out to lack what is shown. */
export function useDrawnRevision() {
  const { revision } = useWorld();
  return usePlace().revision === undefined ? undefined : revision;
}
