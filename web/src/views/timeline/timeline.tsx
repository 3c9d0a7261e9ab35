import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../../api";
import type { Lane, Timeline } from "../../page";
import { Card } from "../../parts/card";
import { Icon } from "../../parts/icon";
import { handleKey } from "../../parts/keys";
import { Sentence } from "../../parts/sentence";
import { Status } from "../../parts/status";
import { useLimit } from "../../parts/use_limit";
import { useWidth } from "../../parts/use_width";
import type { Parameters } from "../../route";
import { useScope } from "../../scope";
import { describeRange, formatMoment } from "./axes";
import { LaneChart } from "./lane";
import { Flags } from "./markers";
import { rangeParameters, type Range } from "./series";

const shortest_range = 0.01;

/** Moves the range inside `whole`, keeping its length if it can. */
function confined({ from, to }: Range, whole: Range): Range {
  const length = Math.max(to - from, shortest_range);
  if (!(length < whole.to - whole.from)) return whole;
  const start = Math.min(Math.max(from, whole.from), whole.to - length);
  return { from: start, to: start + length };
}

/** Swaps in the series of the server's last answer, unless that was for another range. */
function withDetail(lanes: Lane[], detail: Timeline | null, range: Range): Lane[] {
  const rounding = 1e-3;
  if (!detail || detail.from > range.from + rounding || detail.to < range.to - rounding) return lanes;
  return lanes.map((lane) => {
    const detailed = detail.lanes.find(({ key }) => key === lane.key)?.series;
    return {
      ...lane,
      series: lane.series.map((series) => detailed?.find(({ name }) => name === series.name) ?? series),
    };
  });
}

function Events({ timeline, markers }: { timeline: Timeline; markers: Timeline["markers"] }): JSX.Element {
  const { page, href } = useScope();
  const titles = new Map(page.chains.flat().map(({ id, title }) => [id, title]));
  const [shown, more] = useLimit(
    [...markers].sort((a, b) => a.x - b.x),
    12,
  );
  return (
    <Card title="Events">
      <ol class="events">
        {shown.map(({ x, label, finding }) => (
          <li class={finding ? "finding" : ""}>
            <time>{formatMoment(x, timeline, 0.1)}</time>
            <a href={finding ? href("verdict", { finding }) : undefined}>
              <Sentence text={label} />
            </a>
            {finding && (
              <span>
                <Sentence text={titles.get(finding) ?? ""} />
              </span>
            )}
          </li>
        ))}
      </ol>
      {more}
    </Card>
  );
}

export function TimelineView({ timeline }: { timeline: Timeline }): JSX.Element {
  const { page, parameters, go, adjust, is_printing } = useScope();
  const [ref, width] = useWidth();
  const whole: Range = timeline.to > timeline.from ? timeline : { from: timeline.from - 1, to: timeline.from + 1 };
  const range = confined({ from: Number(parameters.from), to: Number(parameters.to) }, whole);
  const is_zoomed = range !== whole;
  const detail = useAnswer<Timeline>(page.is_explorer && is_zoomed && !is_printing ? "timeline" : null, {
    from: range.from,
    to: range.to,
  });
  const lanes = useMemo(() => withDetail(timeline.lanes, detail.value, range), [detail.value, range.from, range.to]);
  const markers = timeline.markers.filter(({ x }) => x >= range.from && x <= range.to);

  const parametersOf = (wanted: Range): Parameters => {
    const next = confined(wanted, whole);
    return next === whole ? { from: null, to: null } : rangeParameters(next);
  };
  /** Moves each end by a share of the length. */
  const move = (start: number, end: number) => (): void => {
    const length = range.to - range.from;
    adjust(parametersOf({ from: range.from + start * length, to: range.to + end * length }));
  };
  const [zoomIn, zoomOut] = [move(0.25, -0.25), move(-0.51, 0.51)];
  const [earlier, later] = [move(-0.2, -0.2), move(0.2, 0.2)];
  const reset = (): void => go(parametersOf(whole));
  const keys = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    ArrowLeft: earlier,
    ArrowRight: later,
    "0": reset,
    Escape: reset,
  };

  return (
    <>
      <Status pending={null} error={detail.error} />
      <Card
        title={describeRange(range, timeline)}
        aside={
          <>
            <Status pending={detail.pending} error={null} />
            <button aria-label="Earlier" disabled={!is_zoomed} onClick={earlier}>
              <Icon name="back" />
            </button>
            <button aria-label="Later" disabled={!is_zoomed} onClick={later}>
              <Icon name="arrow" />
            </button>
            <button aria-label="Zoom out" disabled={!is_zoomed} onClick={zoomOut}>
              <Icon name="minus" />
            </button>
            <button aria-label="Zoom in" onClick={zoomIn}>
              <Icon name="plus" />
            </button>
            <button disabled={!is_zoomed} onClick={reset}>
              Reset zoom
            </button>
          </>
        }
      >
        <div
          class="lanes"
          ref={ref}
          tabIndex={0}
          role="group"
          aria-label="Charts"
          onKeyDown={(event) => handleKey(event, keys)}
          onDblClick={reset}
        >
          {width > 0 && <Flags markers={markers} range={range} width={width} />}
          {width > 0 &&
            lanes.map((lane) => (
              <LaneChart
                key={lane.key}
                lane={lane}
                range={range}
                clock={timeline}
                markers={markers}
                width={width}
                onZoom={(wanted) => go(parametersOf(wanted))}
              />
            ))}
        </div>
        <p class="hint">
          Drag to zoom all lanes. <kbd>+</kbd> <kbd>-</kbd> zoom, <kbd>←</kbd> <kbd>→</kbd> move, and <kbd>0</kbd> or a
          double click resets.
        </p>
      </Card>
      {markers.length > 0 && <Events timeline={timeline} markers={markers} />}
    </>
  );
}
