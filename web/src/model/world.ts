import { createContext, use } from "react";
import { atlasOf, type Atlas } from "./atlas";
import { statusesOf, type Statuses } from "./statuses";

export interface World {
  atlas: Atlas;
  statuses: Statuses;
  revision?: number;
}

const nothing = atlasOf({ datasets: [], dependencies: [], icons: {} }, []);

export const WorldContext = createContext<World>({
  atlas: nothing,
  statuses: statusesOf(nothing, []),
});
export const useWorld = () => use(WorldContext);
