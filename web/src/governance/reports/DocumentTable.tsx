import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { number } from "../../ui/format";
import type { Table } from "./document";
import { CellText } from "./DocumentCell";

const PAGE_SIZE = 25;

// A name is kept on one line for longer than a sentence is.
const isLong = (text: string) => text.length > (/\s/.test(text) ? 24 : 44);

/** Unlike `Grid`, it wraps its text: a report leaves nothing out. */
export function DocumentTable({ headings, rows, label }: Table & { label: string }) {
  const [wanted, setWanted] = useState("");
  const [turned, setTurned] = useState(0);
  const matching = rows.filter((row) =>
    row.some((cell) => cell.text.toLowerCase().includes(wanted.toLowerCase())),
  );
  const offset = turned < matching.length ? turned : 0;
  const end = Math.min(offset + PAGE_SIZE, matching.length);
  const turn = (name: string, Icon: typeof ChevronLeft, to: number) => {
    const isPossible = to >= 0 && to < matching.length;
    return (
      <button
        type="button"
        className="button icon"
        aria-label={`${name} rows`}
        aria-disabled={!isPossible}
        onClick={() => isPossible && setTurned(to)}
      >
        <Icon aria-hidden size={16} />
      </button>
    );
  };
  return (
    <>
      {rows.length > PAGE_SIZE && (
        <div className="row wrap">
          <input
            className="input"
            type="search"
            aria-label={`Find in ${label}`}
            placeholder="Find a row"
            value={wanted}
            onChange={(event) => {
              setWanted(event.target.value);
              setTurned(0);
            }}
          />
          <span className="muted small line-end" role="status">
            {end
              ? `${number(offset + 1)}–${number(end)} of ${number(matching.length)}`
              : "Nothing matches"}
          </span>
          {turn("Previous", ChevronLeft, offset - PAGE_SIZE)}
          {turn("Next", ChevronRight, offset + PAGE_SIZE)}
        </div>
      )}
      <div className="wrapping-table" tabIndex={0} role="group" aria-label={`Table of ${label}`}>
        <table>
          <thead>
            <tr>
              {headings.map((heading, index) => (
                <th key={index}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {matching.slice(offset, end).map((row, index) => (
              <tr key={index}>
                {row.map((cell, at) => (
                  <td key={at} className={isLong(cell.text) ? "long" : undefined}>
                    <CellText {...cell} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
