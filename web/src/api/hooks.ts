import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { createContext, use } from "react";
import { isOffline } from "./offline";
import { ApiError, ask, send } from "./transport";
import type { Answer, Body, Operation, Query } from "./types";

export const LIVE_MS = 2_500;

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, query) {
      const isRevoked = error instanceof ApiError && error.status === 401;
      if (isRevoked && query.queryKey[0] !== "session") {
        void queryClient.resetQueries({ queryKey: ["session"] });
      }
    },
  }),
  defaultOptions: {
    // Answers are refetched when the graph's revision moves, not by the clock.
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export interface Place {
  space: string;
  canEdit: boolean;
  role?: string;
  /** Set in the past, where every answer is as of it. */
  revision?: number;
}

export const PlaceContext = createContext<Place>({ space: "default", canEdit: false });
export const usePlace = () => use(PlaceContext);

interface Options<Data> {
  enabled?: boolean;
  /** Asks again every few seconds, for what changes without a new revision: runs. */
  live?: boolean;
  /** For a live answer that takes the server some work. */
  everyMs?: (last: Data | undefined) => number;
  /** Asks again each time that it is shown. */
  fresh?: boolean;
  /** Shows the last answer until the new one has come. */
  steady?: boolean;
}

export function question<Op extends Operation>({ space, revision }: Place, op: Op, own: Query<Op>) {
  const query = { revision, ...own };
  return { queryKey: [space, op, query], queryFn: () => ask(op, { ...query, space }) };
}

export function useAnswer<Op extends Operation>(
  op: Op,
  query: Query<Op>,
  options: Options<Answer<Op>> = {},
) {
  const isLive = options.live && !isOffline;
  return useQuery<Answer<Op>>({
    ...question(usePlace(), op, query),
    enabled: options.enabled ?? true,
    refetchInterval: isLive && (({ state }) => options.everyMs?.(state.data) ?? LIVE_MS),
    staleTime: isLive || options.fresh ? 0 : Infinity,
    placeholderData: options.steady ? keepPreviousData : undefined,
  });
}

/** An answer that the server works out from SQL. It is asked by POST, and knows only the present. */
export function useWorked<Op extends Operation>(op: Op, body: Body<Op>, enabled = true) {
  const { space } = usePlace();
  return useQuery({ queryKey: [space, op, body], queryFn: () => send(op, space, body), enabled });
}

export function useEdit<Op extends Operation>(op: Op) {
  const { space } = usePlace();
  return useMutation({
    mutationFn: (body: Body<Op>) => send(op, space, body),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: [space] }),
  });
}
