import type { JSX } from "preact";
import { formatCount, percent } from "../format";
import type { Collections } from "../page";
import { Card } from "../parts/card";
import { except, only, TableCards } from "../parts/table";
import { LaneCard } from "./timeline/lane_card";

const headlines = ["throughput", "longest_pause_seconds", "p99_pause_seconds", "full_gcs", "live_bytes"];

function Distribution({ distribution }: Pick<Collections, "distribution">): JSX.Element {
  const most = Math.max(1, ...distribution.map(({ count }) => count));
  return (
    <Card title="Pauses by length" aside="How many, and their time in all">
      <ol class="distribution">
        {distribution.map(({ label, count, total }) => (
          <li>
            <div class="column">
              <b>{count > 0 && formatCount(count)}</b>
              {count > 0 && <span style={{ height: percent((count / most) * 0.86) }} />}
            </div>
            <span>{label}</span>
            <span class="faint">{count > 0 ? total : "–"}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function CollectionsView({ gc }: { gc: Collections }): JSX.Element {
  return (
    <>
      <TableCards tables={only(gc.tables, "summary")} headlines={headlines} />
      {gc.distribution.some(({ count }) => count > 0) && <Distribution distribution={gc.distribution} />}
      <LaneCard title="Memory over time" keys={["heap", "rates"]} />
      <TableCards tables={except(gc.tables, "summary")} />
    </>
  );
}
