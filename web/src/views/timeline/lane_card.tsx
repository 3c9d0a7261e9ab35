import type { JSX } from "preact";
import type { Lane, Timeline } from "../../page";
import { Card } from "../../parts/card";
import { useWidth } from "../../parts/use_width";
import { navigate } from "../../route";
import { useScope } from "../../scope";
import { LaneChart } from "./lane";
import { extentOf, rangeParameters, type Range } from "./series";

function Lanes({ timeline, lanes, range }: { timeline: Timeline; lanes: Lane[]; range: Range }): JSX.Element {
  const { href } = useScope();
  const [ref, width] = useWidth();
  const zoom = (wanted: Range): void => navigate(href("timeline", rangeParameters(wanted)));
  return (
    <div class="lanes" ref={ref}>
      {width > 0 &&
        lanes.map((lane) => (
          <LaneChart lane={lane} range={range} clock={timeline} markers={[]} width={width} onZoom={zoom} />
        ))}
    </div>
  );
}

/** Repeats some lanes of the timeline in the section that they are about. Paper has them once. */
export function LaneCard({ title, keys }: { title: string; keys: string[] }): JSX.Element | null {
  const { page, process, href, is_printing } = useScope();
  const { timeline } = page.processes[process]!;
  const lanes = timeline?.lanes.filter(({ key }) => keys.includes(key)) ?? [];
  const range = extentOf(lanes);
  if (!timeline || is_printing || !(range.to > range.from)) return null;
  return (
    <Card title={title} aside={<a href={href("timeline")}>Open the timeline</a>}>
      <Lanes timeline={timeline} lanes={lanes} range={range} />
    </Card>
  );
}
