import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { JSX } from "preact";
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";

interface Props {
  label: string;
  count: number;
  row_height: number;
  row(index: number): JSX.Element;
}

/** Draws only the rows in sight. */
export function VirtualList({ label, count, row_height, row }: Props): JSX.Element {
  const ref = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0);
  const [list] = useState(
    () =>
      new Virtualizer<HTMLDivElement, HTMLDivElement>({
        count,
        overscan: 12,
        estimateSize: () => row_height,
        getScrollElement: () => ref.current,
        scrollToFn: elementScroll,
        observeElementOffset,
        observeElementRect,
        onChange: () => redraw(),
      }),
  );
  list.setOptions({ ...list.options, count });
  useLayoutEffect(() => list._didMount(), []);
  useLayoutEffect(() => list._willUpdate());
  return (
    <div class="virtual" ref={ref} tabIndex={0} role="group" aria-label={label}>
      <div role="list" style={{ height: `${list.getTotalSize()}px` }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            role="listitem"
            aria-setsize={count}
            aria-posinset={index + 1}
            style={{ top: `${start}px`, height: `${row_height}px` }}
          >
            {row(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
