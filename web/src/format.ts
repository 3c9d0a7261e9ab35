// Wording for the figures that only the page knows: ticks, the value under the pointer, counts of matches.

import type { Unit } from "./page";

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export function formatCount(count: number): string {
  return whole.format(count);
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function formatNumber(value: number): string {
  return (Math.abs(value) >= 100 ? whole : brief).format(value);
}

/** In the last of `units` that is not larger than the value. */
function scaled(value: number, units: [size: number, name: string][]): string {
  const [size, name] = units.filter(([size]) => size <= Math.abs(value)).at(-1) ?? units[0]!;
  return value === 0 ? "0" : `${formatNumber(value / size)} ${name}`;
}

const byte_units = ["B", "KiB", "MiB", "GiB", "TiB"].map((name, power): [number, string] => [1024 ** power, name]);
const time_units: [number, string][] = [
  [1e-6, "µs"],
  [1e-3, "ms"],
  [1, "s"],
  [60, "min"],
  [3600, "h"],
];

export function formatValue(value: number, unit: Unit): string {
  switch (unit) {
    case "bytes":
      return scaled(value, byte_units);
    case "bytes_per_second":
      return `${scaled(value, byte_units)}/s`;
    case "seconds":
    case "uptime":
      return scaled(value, time_units);
    case "share":
      return `${Number((value * 100).toFixed(1))}%`;
    case "per_second":
      return `${formatNumber(value)}/s`;
    default:
      return formatNumber(value);
  }
}

export function percent(share: number): string {
  return `${share * 100}%`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `java.util.HashMap.get(HashMap.java:5)` gives `HashMap.get`, and `net/http.(*conn).serve` loses its folder. */
export function shortName(name: string): string {
  return name
    .replace(/\s*\([^()]*\)$/, "")
    .replace(/^(?:[\w.-]+\/)+/, "")
    .replace(/\b(?:[a-z_]\w*\.){2,}(?=[A-Z])/g, "");
}

/** A sentence for where there can be no `code`, such as a tooltip. */
export function plain(sentence: string): string {
  return sentence.replaceAll("`", "");
}
