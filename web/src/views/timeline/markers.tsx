import type { JSX } from "preact";
import type { Timeline } from "../../page";
import { Sentence } from "../../parts/sentence";
import { useScope } from "../../scope";
import { margins, most_markers } from "./plot";
import type { Range } from "./series";

type Markers = Timeline["markers"];

interface Flag {
  marker: Markers[number];
  x: number;
  row: number;
  /** It points left, for lack of room. */
  is_flipped: boolean;
  room: number;
}

const row_height = 22;
const most_rows = 4;
const widest_flag = 300;

/** Each flag takes the first row with room. Findings choose first; the rest may get no flag. */
function placeFlags(markers: Markers, range: Range, width: number): Flag[] {
  const taken: Range[][] = Array.from({ length: most_rows }, () => []);
  return [...markers]
    .sort((a, b) => Number(!a.finding) - Number(!b.finding))
    .flatMap((marker) => {
      const x =
        margins.left + ((marker.x - range.from) / (range.to - range.from)) * (width - margins.left - margins.right);
      const wanted = Math.min(widest_flag, marker.label.length * 7 + 20);
      const is_flipped = x + wanted > width && x > width / 2;
      const span = is_flipped ? { from: Math.max(0, x - wanted), to: x } : { from: x, to: Math.min(width, x + wanted) };
      const row = taken
        .slice(0, marker.finding || markers.length <= most_markers ? most_rows : 1)
        .findIndex((spans) => spans.every(({ from, to }) => span.to + 4 < from || to + 4 < span.from));
      taken[row]?.push(span);
      return row < 0 ? [] : [{ marker, x, row, is_flipped, room: span.to - span.from }];
    });
}

export function Flags({ markers, range, width }: { markers: Markers; range: Range; width: number }): JSX.Element {
  const { href } = useScope();
  const flags = placeFlags(markers, range, width);
  const rows = Math.max(0, ...flags.map(({ row }) => row + 1));
  return (
    <div class="flags" style={{ height: `${rows * row_height}px` }}>
      {flags.map(({ marker: { label, finding }, x, row, is_flipped, room }) => (
        <a
          class={`${finding ? "finding" : ""} ${is_flipped ? "flipped" : ""}`}
          href={finding ? href("verdict", { finding }) : undefined}
          title={label}
          style={{
            [is_flipped ? "right" : "left"]: `${is_flipped ? width - x : x}px`,
            bottom: `${row * row_height}px`,
            maxWidth: `${room}px`,
          }}
        >
          <Sentence text={label} />
        </a>
      ))}
    </div>
  );
}
