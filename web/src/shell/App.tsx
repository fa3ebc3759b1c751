import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { PlaceContext } from "../api/hooks";
import { isOffline } from "../api/offline";
import { ApiError, ask } from "../api/transport";
import type { Answer } from "../api/types";
import { useMoment } from "../past/moment";
import { Loaded } from "../ui/Notice";
import { href, useRoute } from "./route";
import { Sidebar } from "./Sidebar";
import { lacksToken, SignIn } from "./SignIn";
import { Space } from "./Space";
import "./shell.css";

export function App() {
  const session = useQuery({
    queryKey: ["session"],
    queryFn: () => ask("session", {}),
    enabled: !lacksToken(),
  });
  const isRefused = session.error instanceof ApiError && session.error.status === 401;
  if (lacksToken() || isRefused) return <SignIn />;
  return <Loaded answer={session}>{(known) => <SignedIn session={known} />}</Loaded>;
}

function SignedIn({ session }: { session: Answer<"session"> }) {
  const { space, page, id } = useRoute();
  const role = session.spaces.find((each) => each.name === space)?.role;
  const { at: revision } = useMoment();
  const canEdit = !isOffline && revision === undefined && (role === "editor" || role === "admin");
  const place = useMemo(
    () => ({ space, canEdit, role, revision }),
    [space, canEdit, role, revision],
  );
  useEffect(() => {
    const names = session.spaces.map((each) => each.name);
    const home = names.includes(session.space) ? session.space : (names[0] ?? session.space);
    if (!space) location.replace(href(page, id, {}, home));
  }, [space, page, id, session]);
  if (!space) return null;
  return (
    <PlaceContext value={place}>
      <div className="shell">
        <Sidebar session={session} />
        <main>
          <Space key={space} />
        </main>
      </div>
    </PlaceContext>
  );
}
