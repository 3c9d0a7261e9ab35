import type { JSX } from "preact";
import { plain } from "../../format";
import type { ThreadGroup, Threads } from "../../page";

interface Props {
  threads: Threads;
  group: ThreadGroup;
  is_wide?: boolean;
  has_words?: boolean;
}

/** One cell for each dump, coloured by what the group was doing. */
export function Strip({ threads, group, is_wide, has_words }: Props): JSX.Element {
  return (
    <span class={`strip ${is_wide ? "wide" : ""}`}>
      {group.history.map((index, dump) => {
        const activity = threads.activities[index];
        const text = plain(activity?.text ?? "not there");
        const title = `${threads.dumps[dump]?.label}: ${text}`;
        return (
          <span class={activity?.tone ?? "absent"} role="img" aria-label={title} title={title}>
            {has_words && activity && text}
          </span>
        );
      })}
    </span>
  );
}
