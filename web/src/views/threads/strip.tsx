import type { JSX } from "preact";
import type { ThreadGroup, Threads } from "../../page";

/** One cell for each dump, coloured by what the group was doing. */
export function Strip({
  threads,
  group,
  has_words,
}: {
  threads: Threads;
  group: ThreadGroup;
  has_words?: boolean;
}): JSX.Element {
  return (
    <span class={`strip ${has_words ? "wide" : ""}`}>
      {group.history.map((index, dump) => {
        const activity = threads.activities[index];
        const title = `${threads.dumps[dump]?.label}: ${activity?.text ?? "not there"}`;
        return (
          <span class={activity?.tone ?? "absent"} role="img" aria-label={title} title={title}>
            {has_words && activity?.text}
          </span>
        );
      })}
    </span>
  );
}
