// The activities of the threads in one dump, as a bar and as its legend.

import type { JSX } from "preact";
import { formatCount, plain } from "../../format";
import type { ThreadGroup, Threads, Tone } from "../../page";

export interface StateCount {
  text: string;
  tone: Tone;
  count: number;
}

export function countOf(groups: { count: number }[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

export function latestDump(threads: Threads): number {
  return threads.dumps.length - 1;
}

export function lastActivity(threads: Threads, group: ThreadGroup): Threads["activities"][number] | undefined {
  return threads.activities[group.history.filter((activity) => activity >= 0).at(-1) ?? -1];
}

/** Largest first. */
export function stateCounts(threads: Threads, dump: number): StateCount[] {
  const states = threads.activities.map((activity) => ({ ...activity, count: 0 }));
  for (const { history, count } of threads.groups) {
    const state = states[history[dump] ?? -1];
    if (state) state.count += count;
  }
  return states.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
}

const tone_order: Tone[] = ["deadlocked", "blocked", "running", "io", "waiting", "idle"];

export function StateBar({ states }: { states: StateCount[] }): JSX.Element {
  const ordered = tone_order.flatMap((tone) => states.filter((state) => state.tone === tone));
  return (
    <div class="state-bar">
      {ordered.map(({ text, tone, count }) => (
        <span class={tone} style={{ flexGrow: count }} title={`${formatCount(count)} ${plain(text)}`} />
      ))}
    </div>
  );
}

export function StateLegend({ states }: { states: StateCount[] }): JSX.Element {
  return (
    <ul class="legend">
      {states.map(({ text, tone, count }) => (
        <li class={`key ${tone}`}>
          {plain(text)} <b>{formatCount(count)}</b>
        </li>
      ))}
    </ul>
  );
}
