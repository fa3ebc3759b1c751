/** How the API and the URL name a dataset or a column. */
export const nameOf = (id: string, column?: string | null) => (column ? `${id}.${column}` : id);

export const ID_LENGTH = 36;

/** From `ID.column`, as a URL names it. */
export function startOf(name: string) {
  return { id: name.slice(0, ID_LENGTH), column: name.slice(ID_LENGTH + 1) };
}

export const ID = /^[\da-f-]{36}$/;
