import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatCount, percent } from "../../format";
import type { Lane, Threads, Timeline } from "../../page";
import { Card } from "../../parts/card";
import { except, only, TableCards } from "../../parts/table";
import { useLimit } from "../../parts/use_limit";
import { useWidth } from "../../parts/use_width";
import { navigate } from "../../route";
import { useScope } from "../../scope";
import { LaneChart } from "../timeline/lane";
import type { Range } from "../timeline/series";
import { StateBar, stateCounts, StateLegend } from "./states";

function Activity({ threads }: { threads: Threads }): JSX.Element | null {
  const dumps = useMemo(
    () =>
      threads.dumps.map(({ label, path }, index) => {
        const states = stateCounts(threads, index);
        return { label, path, states, total: states.reduce((sum, { count }) => sum + count, 0) };
      }),
    [threads],
  );
  const [shown, more] = useLimit(dumps, 12);
  const most = Math.max(0, ...dumps.map(({ total }) => total));
  if (most === 0) return null;
  return (
    <Card title="Activity in each dump" aside={dumps.length > 1 && "The legend counts the last"}>
      <div class="dump-bars">
        {shown.map(({ label, path, states, total }) => (
          <>
            <span title={path}>{label}</span>
            <div style={{ width: percent(total / most) }}>
              <StateBar states={states} />
            </div>
            <b>{formatCount(total)}</b>
          </>
        ))}
      </div>
      {more}
      <StateLegend states={dumps.at(-1)!.states} />
    </Card>
  );
}

function FamiliesOverTime({ timeline, lane }: { timeline: Timeline; lane: Lane }): JSX.Element {
  const { href } = useScope();
  const [ref, width] = useWidth();
  const zoom = ({ from, to }: Range): void => navigate(href("timeline", { from: from.toFixed(3), to: to.toFixed(3) }));
  return (
    <Card title="Families over time" aside={<a href={href("timeline")}>Open the timeline</a>}>
      <div class="lanes" ref={ref}>
        {width > 0 && (
          <LaneChart lane={lane} range={timeline} clock={timeline} markers={[]} width={width} onZoom={zoom} />
        )}
      </div>
    </Card>
  );
}

export function ThreadsOverview({ threads }: { threads: Threads }): JSX.Element {
  const { page, process, href, is_printing } = useScope();
  const { timeline } = page.processes[process]!;
  const lane = timeline?.lanes.find(({ key }) => key === "threads");
  const linkOf = (column: string, text: string): string | null =>
    column === "family" && threads.groups.length > 0 ? href("threads/stacks", { q: text }) : null;
  return (
    <>
      <Activity threads={threads} />
      {timeline && lane && timeline.to > timeline.from && !is_printing && (
        <FamiliesOverTime timeline={timeline} lane={lane} />
      )}
      <TableCards
        tables={[...only(threads.tables, "families"), ...except(threads.tables, "families")]}
        linkOf={linkOf}
      />
    </>
  );
}
