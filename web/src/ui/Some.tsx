import { useState, type ReactNode } from "react";

interface SomeProps<Item> {
  of: readonly Item[];
  first?: number;
  className?: string;
  children: (item: Item) => ReactNode;
}

/** A list that starts short, and grows on request. */
export function Some<Item>({ of, first = 10, className = "lines", children }: SomeProps<Item>) {
  const [shown, setShown] = useState(first);
  const more = Math.min(of.length - shown, 200);
  return (
    <>
      <ul className={className}>
        {of.slice(0, shown).map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {more > 0 && (
        <button type="button" className="button show-more" onClick={() => setShown(shown + more)}>
          Show {more} more
        </button>
      )}
    </>
  );
}
