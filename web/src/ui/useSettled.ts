import { useEffect, useState } from "react";

const PAUSE_MS = 400;

/** The text as it was when typing last paused. */
export function useSettled(typed: string) {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}
