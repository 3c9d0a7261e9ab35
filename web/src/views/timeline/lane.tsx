import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatValue } from "../../format";
import { useScope } from "../../scope";
import { formatMoment } from "./axes";
import { plotLane, type PlotOptions } from "./plot";
import { highestOf, seriesColour, valueAt } from "./series";

export function LaneChart(props: Omit<PlotOptions, "onPoint">): JSX.Element {
  const { lane, range, clock, width } = props;
  const { theme } = useScope();
  const ref = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  useLayoutEffect(() => {
    const chart = plotLane(ref.current!, { ...props, onPoint: setPointed });
    return () => chart.destroy();
  }, [lane, range.from, range.to, width, theme]);
  const reach = ((range.to - range.from) / width) * 4;
  return (
    <figure class="lane">
      <figcaption>
        <b>{lane.title}</b>
        <div>
          <span class="faint">
            {pointed === null ? "highest" : `at ${formatMoment(pointed, clock, Math.min(1, reach))}`}
          </span>
          {lane.series.map((series, index) => {
            const value = pointed === null ? highestOf(series, range) : valueAt(series, pointed, reach);
            return (
              <span class="key" style={{ "--colour": `var(${seriesColour(index)})` }}>
                {series.name} <b>{value === null ? "–" : formatValue(value, lane.unit)}</b>
              </span>
            );
          })}
        </div>
      </figcaption>
      <div ref={ref} />
    </figure>
  );
}
