import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatCount, percent } from "../../format";
import type { Threads } from "../../page";
import { Card } from "../../parts/card";
import { except, only, TableCards } from "../../parts/table";
import { useLimit } from "../../parts/use_limit";
import { useScope } from "../../scope";
import { LaneCard } from "../timeline/lane_card";
import { countOf, StateBar, stateCounts, StateLegend } from "./states";

function Activity({ threads }: { threads: Threads }): JSX.Element | null {
  const dumps = useMemo(
    () =>
      threads.dumps.map(({ label, path }, index) => {
        const states = stateCounts(threads, index);
        return { label, path, states, total: countOf(states) };
      }),
    [threads],
  );
  const [latest, more] = useLimit([...dumps].reverse(), 12);
  const most = Math.max(0, ...dumps.map(({ total }) => total));
  if (most === 0) return null;
  return (
    <Card title="Activity in each dump" aside={dumps.length > 1 && "The legend counts the last"}>
      <div class="dump-bars">
        {[...latest].reverse().map(({ label, path, states, total }) => (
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

export function ThreadsOverview({ threads }: { threads: Threads }): JSX.Element {
  const { href } = useScope();
  const linkOf = (column: string, text: string): string | null =>
    column === "name" && threads.groups.length > 0 ? href("threads/stacks", { q: text }) : null;
  return (
    <>
      <Activity threads={threads} />
      <LaneCard title="Families over time" keys={["threads", "os-threads"]} />
      <TableCards tables={only(threads.tables, "families", "cpu")} linkOf={linkOf} />
      <TableCards tables={except(threads.tables, "families", "cpu")} />
    </>
  );
}
