import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../format";
import { useScope } from "../scope";

const step = 200;

/** The start of a long list, and the button that shows more of it. */
export function useLimit<T>(items: T[], first: number): [shown: T[], more: JSX.Element | null] {
  const [limit, setLimit] = useState(first);
  const { is_printing } = useScope();
  const rest = items.length - limit;
  // The button would take as much room as the last few.
  if (rest <= 2) return [items, null];
  if (is_printing)
    return [items.slice(0, limit), <p class="rest">and {formatCount(rest)} more, which are not printed</p>];
  return [
    items.slice(0, limit),
    <button class="more" onClick={() => setLimit(limit + step)}>
      {rest > step ? `Show ${step} of ${formatCount(rest)} more` : `Show ${rest} more`}
    </button>,
  ];
}
