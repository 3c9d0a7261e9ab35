import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { formatValue, percent, shortName } from "../format";
import type { Flame } from "../page";
import { useScope } from "../scope";
import { Card } from "./card";
import { matchedValue, placeNodes, visibleNodes } from "./flame_layout";
import { handleKey } from "./keys";
import { SearchBox, useSearch } from "./search_box";
import { useWidth } from "./use_width";

const row_height = 22;
const rows_on_paper = 38;
const narrowest_label = 28;

export function FlameGraph({ flame }: { flame: Flame }): JSX.Element {
  const { parameters, go, is_printing } = useScope();
  const [ref, width] = useWidth();
  const search = useSearch();
  const nodes = useMemo(() => placeNodes(flame), [flame]);
  const zoomed = !is_printing && nodes[Number(parameters.zoom)] ? Number(parameters.zoom) : 0;
  const shown = useMemo(() => visibleNodes(nodes, zoomed, width), [nodes, zoomed, width]);
  const matches = useMemo(
    () => flame.frames.texts.map((text) => search !== "" && text.toLowerCase().includes(search)),
    [flame, search],
  );
  const [pointed, setPointed] = useState(zoomed);
  const current = shown.includes(pointed) ? pointed : zoomed;

  const nameOf = (index: number): string => flame.frames.texts[nodes[index]!.frame] ?? "all";
  const amount = (value: number): string =>
    `${formatValue(value, flame.unit)} (${formatValue(value / (flame.total || 1), "share")})`;
  const zoom = (index: number): void => go({ zoom: index || null });

  // Pointing redraws only the outline and the caption.
  const placeOf = (index: number): JSX.CSSProperties => {
    const { start, value, depth } = nodes[index]!;
    const whole = nodes[zoomed]!;
    const [left, share] = index <= zoomed ? [0, 1] : [(start - whole.start) / whole.value, value / whole.value];
    return { left: percent(left), width: percent(share), top: `${depth * row_height}px` };
  };
  const boxes = useMemo(
    () =>
      shown.map((index) => {
        const { frame, value } = nodes[index]!;
        const kind = matches[frame] ? "match" : flame.frames.is_own[frame] ? "own" : "library";
        return (
          <div
            class={`frame ${kind} ${index < zoomed ? "ancestor" : ""}`}
            style={placeOf(index)}
            onMouseMove={() => setPointed(index)}
            onClick={() => zoom(index)}
          >
            {(value / nodes[zoomed]!.value) * width >= narrowest_label && shortName(nameOf(index))}
          </div>
        );
      }),
    [shown, matches, parameters],
  );
  const rows = useMemo(() => shown.reduce((most, index) => Math.max(most, nodes[index]!.depth + 1), 1), [shown]);

  const [keys_pressed, setKeysPressed] = useState(0);
  useLayoutEffect(() => {
    if (keys_pressed > 0) ref.current!.querySelector(".outline")!.scrollIntoView({ block: "nearest" });
  }, [keys_pressed]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = shown.filter((index) => nodes[index]!.depth === nodes[current]!.depth);
    const moveTo = (index: number | undefined) => (): void => {
      setPointed(index ?? current);
      setKeysPressed(keys_pressed + 1);
    };
    handleKey(event, {
      ArrowUp: moveTo(nodes[current]!.parent),
      ArrowDown: moveTo(shown.find((index) => index > current && nodes[index]!.parent === current)),
      ArrowLeft: moveTo(row[row.indexOf(current) - 1]),
      ArrowRight: moveTo(row[row.indexOf(current) + 1]),
      Enter: () => zoom(current),
      Escape: () => zoom(0),
    });
  };

  return (
    <Card
      title={flame.title}
      aside={
        <>
          {search && <span role="status">Matches: {amount(matchedValue(nodes, matches))}</span>}
          <span class="key own">application</span>
          <span class="key library">runtime and libraries</span>
          <SearchBox label="Search frames" />
          <button disabled={zoomed === 0} onClick={() => zoom(0)}>
            Reset zoom
          </button>
        </>
      }
    >
      <p class="caption" aria-live="polite">
        <span class="name">{nameOf(current)}</span>
        <b>{amount(nodes[current]!.value)}</b>
      </p>
      <div
        class="flame"
        ref={ref}
        style={{ height: `${rows * row_height}px`, zoom: is_printing ? Math.min(1, rows_on_paper / rows) : 1 }}
        tabIndex={0}
        role="application"
        aria-label={`Flame graph: ${flame.title}`}
        onKeyDown={onKeyDown}
      >
        <div>{boxes}</div>
        <div class="outline" style={placeOf(current)} />
      </div>
      <p class="hint">
        Callers are above. Click a frame to zoom, or use the arrow keys, <kbd>Enter</kbd> and <kbd>Esc</kbd>.
      </p>
    </Card>
  );
}
