// The search that the lists of threads share.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { counted, formatCount, plain } from "../../format";
import type { ThreadGroup, Threads } from "../../page";
import { SearchBox, useSearch } from "../../parts/search_box";
import { useScope } from "../../scope";
import { countOf, lastActivity } from "./states";

/** Whether a text holds the parts of the search in order. As in the name of a family, `*` stands for anything. */
export function matcherOf(search: string): (text: string) => boolean {
  const parts = search.split("*");
  return (text) => {
    const lower = text.toLowerCase();
    let from = 0;
    return parts.every((part) => {
      const at = lower.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
}

function search(threads: Threads, text: string): ThreadGroup[] {
  if (!text) return threads.groups;
  const matches = matcherOf(text);
  const frames = threads.frames.texts.map(matches);
  return threads.groups.flatMap((group) => {
    const matches_whole =
      matches(group.pattern) ||
      matches(plain(lastActivity(threads, group)?.text ?? "")) ||
      threads.stacks[group.stack]?.some((frame) => frames[frame]);
    if (matches_whole) return [group];
    const names = group.names.filter(matches);
    return names.length > 0 ? [{ ...group, names, count: names.length }] : [];
  });
}

/** The URL of the stacks that a search for the text finds, if it finds any. */
export function useStacksLink(process: number): (text: string) => string | undefined {
  const { page, href } = useScope();
  const threads = page.processes[process]?.threads;
  return (text) =>
    threads && search(threads, text.toLowerCase()).length > 0
      ? href("threads/stacks", { process: page.processes.length > 1 ? process : null, q: text })
      : undefined;
}

/** The groups that match, cut down to the matching threads where only names do. */
export function useMatchingGroups(threads: Threads): ThreadGroup[] {
  const text = useSearch();
  const { activity } = useScope().parameters;
  return useMemo(
    () => search(threads, text).filter((group) => !activity || lastActivity(threads, group)?.text === activity),
    [threads, text, activity],
  );
}

export function FilterBar({ threads, groups }: { threads: Threads; groups: ThreadGroup[] }): JSX.Element {
  const { parameters, adjust } = useScope();
  const activities = useMemo(
    () => [...new Set(threads.groups.flatMap((group) => lastActivity(threads, group)?.text ?? []))],
    [threads],
  );

  return (
    <div class="toolbar">
      <SearchBox label="Search names, frames and activities" />
      <select
        aria-label="Activity"
        value={parameters.activity ?? ""}
        onChange={(event) => adjust({ activity: event.currentTarget.value })}
      >
        <option value="">Any activity</option>
        {activities.map((text) => (
          <option value={text}>{plain(text)}</option>
        ))}
      </select>
      <span role="status">
        {counted(countOf(groups), threads.noun)}
        {threads.dumps.length > 1 && " in all dumps"}
        {threads.omitted_threads > 0 && `; ${formatCount(threads.omitted_threads)} in smaller groups are not listed`}
      </span>
    </div>
  );
}
