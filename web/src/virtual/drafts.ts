// Unsaved SQL stays in this browser, under the address of its editor.
const PREFIX = "lineal.draft.";

export const drafts = {
  get: (address: string) => localStorage.getItem(PREFIX + address),
  set: (address: string, sql: string) => localStorage.setItem(PREFIX + address, sql),
  clear: (address: string) => localStorage.removeItem(PREFIX + address),
  under: (start: string) =>
    Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX + start))
      .map((key) => key.slice(PREFIX.length))
      .sort(),
};
