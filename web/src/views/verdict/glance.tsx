// Small pictures of the other sections, beside the verdict.

import type { JSX } from "preact";
import { formatCount, formatValue } from "../../format";
import type { Lane, Timeline } from "../../page";
import { Meter } from "../../parts/meter";
import { useScope } from "../../scope";
import { countOf, latestDump, StateBar, stateCounts, StateLegend } from "../threads/states";
import { highestValue, seriesColour, seriesPath } from "../timeline/series";

const most_lanes = 4;

function Sparkline({ lane, timeline }: { lane: Lane; timeline: Timeline }): JSX.Element {
  const highest = highestValue(lane, timeline);
  const toX = (x: number): number => ((x - timeline.from) / (timeline.to - timeline.from || 1)) * 240;
  const toY = (y: number): number => 44 - (y / (highest || 1)) * 42;
  return (
    <>
      <p>
        <b>{lane.title}</b>
        <span>up to {formatValue(highest, lane.unit)}</span>
      </p>
      <svg viewBox="0 0 240 44" preserveAspectRatio="none" aria-hidden="true">
        {lane.series.map((series, index) => (
          <path d={seriesPath(series, timeline, toX, toY).stroke} style={{ stroke: `var(${seriesColour(index)})` }} />
        ))}
      </svg>
    </>
  );
}

export function Glance(): JSX.Element | null {
  const { page, process, href } = useScope();
  const { timeline, threads, heap, label } = page.processes[process] ?? {};
  if (!timeline && !threads && !heap?.suspects.length) return null;
  const states = threads ? stateCounts(threads, latestDump(threads)) : [];
  return (
    <aside class="card glance" aria-label="At a glance">
      <header>
        <h2>{page.processes.length > 1 ? label : "At a glance"}</h2>
      </header>
      {timeline?.lanes.slice(0, most_lanes).map((lane) => (
        <a href={href("timeline")}>
          <Sparkline lane={lane} timeline={timeline} />
        </a>
      ))}
      {threads && states.length > 0 && (
        <a href={href("threads")}>
          <p>
            <b>{threads.noun === "thread" ? "Threads" : "Goroutines"} by activity</b>
            <span>{formatCount(countOf(states))}</span>
          </p>
          <StateBar states={states} />
          <StateLegend states={states.slice(0, 4)} />
        </a>
      )}
      {heap?.suspects[0] && (
        <a href={href("heap")}>
          <p>
            <b>Largest holder in the heap</b>
            <span>{heap.suspects[0].size}</span>
          </p>
          <Meter share={heap.suspects[0].share} />
        </a>
      )}
    </aside>
  );
}
