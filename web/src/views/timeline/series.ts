// The geometry of a series, for the lanes and for the sparklines.

import type { Lane } from "../../page";
import type { Parameters } from "../../route";

export type Series = Lane["series"][number];

export interface Range {
  from: number;
  to: number;
}

export function rangeParameters({ from, to }: Range): Parameters {
  return { from: from.toFixed(3), to: to.toFixed(3) };
}

/** From the first point of any series to the last. */
export function extentOf(lanes: Lane[]): Range {
  const ends = lanes.flatMap(({ series }) => series.flatMap(({ x }) => [...x.slice(0, 1), ...x.slice(-1)]));
  return { from: Math.min(...ends), to: Math.max(...ends) };
}

/** The name of a CSS variable. */
export function seriesColour(index: number): string {
  return `--series-${index % 8}`;
}

/** The index of the first value that is not below `x`. */
function lowerBound(values: number[], x: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle]! < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The points to draw. A line also needs its neighbours outside the range. */
function pointsIn(series: Series, { from, to }: Range): [first: number, end: number] {
  const margin = series.style === "line" ? 1 : 0;
  let end = lowerBound(series.x, to);
  while (series.x[end] === to) end++;
  return [Math.max(0, lowerBound(series.x, from) - margin), Math.min(series.x.length, end + margin)];
}

export function highestOf(series: Series, range: Range): number | null {
  const values = series.y.slice(...pointsIn(series, range));
  return values.length > 0 ? values.reduce((a, b) => Math.max(a, b)) : null;
}

export function highestValue(lane: Lane, range: Range): number {
  return Math.max(0, ...lane.series.map((series) => highestOf(series, range) ?? 0));
}

/** The highest spike within `reach` of `x`, or the nearest point of a line that passes there. */
export function valueAt(series: Series, x: number, reach: number): number | null {
  if (series.style === "spikes") return highestOf(series, { from: x - reach, to: x + reach });
  if (series.x.length === 0 || x < series.x[0]! - reach || x > series.x.at(-1)! + reach) return null;
  const after = Math.min(lowerBound(series.x, x), series.x.length - 1);
  return series.y[after > 0 && x - series.x[after - 1]! < series.x[after]! - x ? after - 1 : after]!;
}

/** SVG paths: the line or the spikes, the area under a line, and dots where points are few. */
export function seriesPath(
  series: Series,
  range: Range,
  toX: (x: number) => number,
  toY: (y: number) => number,
): { stroke: string; area: string; dots: string } {
  const most_dots = 24;
  const [first, end] = pointsIn(series, range);
  const points = series.x
    .slice(first, end)
    .map((x, index) => [toX(x).toFixed(1), toY(series.y[first + index]!).toFixed(1)]);
  const floor = toY(0);
  const dots = points.length <= most_dots ? points.map(([x, y]) => `M${x} ${y}h.01`).join("") : "";
  if (series.style === "spikes")
    return { stroke: points.map(([x, y]) => `M${x} ${floor}V${y}`).join(""), area: "", dots };
  if (points.length === 0) return { stroke: "", area: "", dots };
  const stroke = `M${points.join("L")}h.01`;
  return { stroke, area: `${stroke}V${floor}H${points[0]![0]}Z`, dots };
}
