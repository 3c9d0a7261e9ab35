import type { JSX } from "preact";
import { capitalised, formatValue } from "../format";
import type { Pending } from "../page";
import { Sentence } from "./sentence";

/** The progress of a request, or why it failed. */
export function Status({ pending, error }: { pending: Pending | null; error: string | null }): JSX.Element | null {
  if (error) {
    return (
      <p class="failure" role="alert">
        <Sentence text={error} />
      </p>
    );
  }
  if (!pending) return null;
  return (
    <p class="pending" role="status">
      <span>{capitalised(pending.doing)}…</span>
      {pending.share === null ? <progress key="unknown" /> : <progress value={pending.share} />}
      {pending.share !== null && <span>{formatValue(pending.share, "share")}</span>}
    </p>
  );
}
