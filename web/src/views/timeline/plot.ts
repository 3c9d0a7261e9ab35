// One lane as a uPlot chart. uPlot wants one `x` for all series, so it gets the axes, the cursor and the dragging,
// and the series are drawn from their own points.

import uPlot from "uplot";
import { formatValue } from "../../format";
import type { Lane, Timeline } from "../../page";
import { timeTicks, valueTicks, type Clock } from "./axes";
import { highestValue, seriesColour, seriesPath, type Range } from "./series";

/** The room to the left and the right of the plotted area. */
export const margins = { left: 68, right: 24 };

/** With more in sight, those of dumps give way to those of findings. */
export const most_markers = 16;

export interface PlotOptions {
  lane: Lane;
  range: Range;
  clock: Clock;
  markers: Timeline["markers"];
  width: number;
  onZoom(range: Range): void;
  onPoint(x: number | null): void;
}

type ColourOf = (variable: string) => string;

function drawLane(chart: uPlot, { lane, range, markers }: PlotOptions, colourOf: ColourOf): void {
  const { ctx, bbox } = chart;
  const toX = (x: number): number => chart.valToPos(x, "x", true);
  const toY = (y: number): number => chart.valToPos(y, "y", true);
  const stroke = (path: string, width: number): void => {
    ctx.lineWidth = width * uPlot.pxRatio;
    ctx.stroke(new Path2D(path));
  };
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left - 3, 0, bbox.width + 6, bbox.top + bbox.height + 1);
  ctx.clip();
  ctx.setLineDash([3 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
  for (const { x, finding } of markers) {
    if (!finding && markers.length > most_markers) continue;
    ctx.strokeStyle = colourOf(finding ? "--critical" : "--line-strong");
    stroke(`M${Math.round(toX(x)) + 0.5} ${bbox.top}v${bbox.height}`, 1);
  }
  ctx.setLineDash([]);
  ctx.lineJoin = "round";
  lane.series.forEach((series, index) => {
    const path = seriesPath(series, range, toX, toY);
    ctx.strokeStyle = ctx.fillStyle = colourOf(seriesColour(index));
    ctx.globalAlpha = index === 0 ? 0.09 : 0;
    ctx.fill(new Path2D(path.area));
    ctx.globalAlpha = 1;
    ctx.lineCap = "butt";
    stroke(path.stroke, series.x.length > bbox.width / 3 ? 1 : 1.6);
    ctx.lineCap = "round";
    stroke(path.dots, 5);
  });
  ctx.restore();
}

export function plotLane(target: HTMLElement, options: PlotOptions): uPlot {
  const { lane, range, clock, width, onZoom, onPoint } = options;
  const style = getComputedStyle(target);
  const colourOf: ColourOf = (variable) => style.getPropertyValue(variable);
  const levels = valueTicks(highestValue(lane, range), lane.unit);
  const ticks = timeTicks(range, clock, width - margins.left - margins.right);
  const axis: uPlot.Axis = { stroke: colourOf("--muted"), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const least_drag = 4;
  const chart = new uPlot(
    {
      width,
      height: 138,
      padding: [8, margins.right, 0, 0],
      legend: { show: false },
      scales: { x: { time: false, range: [range.from, range.to] }, y: { range: [0, levels.at(-1)!] } },
      series: [{}, { paths: () => null, points: { show: false } }],
      axes: [
        {
          ...axis,
          size: 24,
          grid: { show: false },
          splits: () => ticks.map(({ x }) => x),
          values: () => ticks.map(({ label }) => label),
        },
        {
          ...axis,
          size: margins.left,
          grid: { stroke: colourOf("--line"), width: 1 },
          splits: () => levels,
          values: () => levels.map((level) => formatValue(level, lane.unit)),
        },
      ],
      cursor: {
        y: false,
        points: { show: false },
        drag: { x: true, y: false, setScale: false },
        // Only the lane that was dragged reports the new range.
        sync: { key: "timeline", filters: { pub: (type) => type === "mousemove" || type === "mouseleave" } },
      },
      hooks: {
        draw: [(chart) => drawLane(chart, options, colourOf)],
        setCursor: [({ cursor: { left = -1 }, posToVal }) => onPoint(left < 0 ? null : posToVal(left, "x"))],
        setSelect: [
          ({ select: { left, width }, posToVal }) => {
            if (width >= least_drag) onZoom({ from: posToVal(left, "x"), to: posToVal(left + width, "x") });
          },
        ],
      },
    },
    [
      [range.from, range.to],
      [0, 0],
    ],
    target,
  );
  // Draws now: printing does not wait for uPlot's own queue.
  chart.batch(() => {});
  return chart;
}
