import type { JSX } from "preact";
import { percent } from "../format";

/** A bar that repeats a figure beside it. */
export function Meter({ share }: { share: number }): JSX.Element {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: percent(Math.max(0, Math.min(1, share))) }} />
    </span>
  );
}
