import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useScope } from "../scope";

/** That of a card's content in print.css. Printing cannot wait for a measurement. */
const printed_width = 666;

/** The width of an element, which is 0 until it has been laid out. */
export function useWidth(): [RefObject<HTMLDivElement>, number] {
  const { is_printing } = useScope();
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(is_printing ? printed_width : 0);
  useLayoutEffect(() => {
    if (is_printing) return;
    const element = ref.current!;
    // It is 0 while the printout takes the screen's place.
    const measure = (): void => setWidth((last) => element.clientWidth || last);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, width];
}
