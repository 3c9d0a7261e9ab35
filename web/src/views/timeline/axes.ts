// Where ticks stand, and what they say.

import { formatCount } from "../../format";
import type { Timeline, Unit } from "../../page";
import type { Range } from "./series";

export type Clock = Pick<Timeline, "axis" | "epoch">;

const day = 86400;
const clock_steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, day];

function decimalStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least)!;
}

function timeStep(least: number): number {
  return least < 1 ? decimalStep(least) : (clock_steps.find((step) => step >= least) ?? decimalStep(least / day) * day);
}

/** From zero to just above the highest value. */
export function valueTicks(highest: number, unit: Unit): number[] {
  const least = (highest || 1) / 4;
  const step = unit.startsWith("bytes")
    ? 2 ** Math.max(0, Math.ceil(Math.log2(least)))
    : decimalStep(unit === "count" ? Math.max(1, least) : least);
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, index) => index * step);
}

/** As precise as `step`, the distance to the neighbouring labels. */
export function formatMoment(x: number, { axis, epoch }: Clock, step: number): string {
  if (axis === "ordinal") return `#${formatCount(x)}`;
  const decimals = Math.min(3, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
  const date = new Date(Math.round(((epoch ?? 0) + x) * 1000));
  if (Number.isNaN(date.getTime()) || (epoch === null && x < 600)) return `${x.toFixed(decimals)} s`;
  const text = date.toISOString();
  const time = text.slice(11, step >= 60 && epoch !== null ? 16 : decimals > 0 ? 20 + decimals : 19);
  if (epoch === null) return x >= day ? `${Math.floor(x / day)} d ${time}` : time;
  return step >= 10800 ? `${text.slice(5, 10)} ${time}` : time;
}

export function timeTicks({ from, to }: Range, clock: Clock, width: number): { x: number; label: string }[] {
  const pixels_a_label = 95;
  const least = (to - from) / Math.max(2, width / pixels_a_label);
  const step = clock.axis === "ordinal" ? decimalStep(Math.max(1, least)) : timeStep(Math.max(0.001, least));
  // Ticks fall on round times of the wall clock.
  const shift = (clock.epoch ?? 0) % step;
  const first = Math.ceil((from + shift) / step);
  return Array.from({ length: Math.floor((to + shift) / step) - first + 1 }, (_, index) => {
    const x = (first + index) * step - shift;
    return { x, label: formatMoment(x, clock, step) };
  });
}

export function describeRange({ from, to }: Range, clock: Clock): string {
  const step = Math.min(1, (to - from) / 20);
  if (clock.axis === "ordinal" || clock.epoch === null) {
    const span = `${formatMoment(from, clock, step)} to ${formatMoment(to, clock, step)}`;
    return clock.axis === "ordinal" ? `${span}, in order` : `Uptime ${span}`;
  }
  const [first_day, last_day] = [from, to].map((x) => new Date((clock.epoch! + x) * 1000).toJSON()?.slice(0, 10) ?? "");
  const end = `${last_day === first_day ? "" : `${last_day} `}${formatMoment(to, clock, step)}`;
  return `${first_day} ${formatMoment(from, clock, step)} to ${end} UTC`;
}
