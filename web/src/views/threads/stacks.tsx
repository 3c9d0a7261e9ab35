import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatCount, plain } from "../../format";
import type { ThreadGroup, Threads } from "../../page";
import { CopyButton } from "../../parts/copy_button";
import { useLimit } from "../../parts/use_limit";
import { useScope } from "../../scope";
import { FilterBar, useMatchingGroups } from "./filter";
import { Stack } from "./stack";
import { countOf, lastActivity, latestDump } from "./states";
import { Strip } from "./strip";

interface Props {
  threads: Threads;
  /** At least one. They differ only in their history. */
  groups: ThreadGroup[];
  title: string;
}

/** Threads that look the same now share a card, whatever they did in earlier dumps. */
function byStack(threads: Threads, groups: ThreadGroup[]): [key: string, groups: ThreadGroup[]][] {
  const cards = new Map<string, ThreadGroup[]>();
  for (const group of groups) {
    const key = `${group.stack} ${group.history.at(-1)} ${lastActivity(threads, group)?.text} ${group.pattern}`;
    cards.set(key, [...(cards.get(key) ?? []), group]);
  }
  return [...cards].sort(([, a], [, b]) => countOf(b) - countOf(a));
}

export function GroupCard({ threads, groups, title }: Props): JSX.Element {
  const { href } = useScope();
  const group = groups[0]!;
  const activity = lastActivity(threads, group);
  const stack = threads.stacks[group.stack] ?? [];
  const text = [title, ...stack.map((frame) => `\tat ${threads.frames.texts[frame]}`)].join("\n");
  return (
    <section class="card group">
      <header>
        <b class="count">{formatCount(countOf(groups))}</b>
        <h2 class="name">{title}</h2>
        {activity && <span class={`key ${activity.tone}`}>{plain(activity.text)}</span>}
        <div class="aside">
          {group.history[latestDump(threads)] === -1 && <span>not in the last dump</span>}
          {groups.length > 1 ? (
            <a href={href("threads/history", { q: group.pattern })}>{groups.length} histories</a>
          ) : (
            threads.dumps.length > 1 && <Strip threads={threads} group={group} />
          )}
          <CopyButton text={text} what="the stack" />
        </div>
      </header>
      {stack.length > 0 && <Stack stack={stack} frames={threads.frames} />}
    </section>
  );
}

export function StackGroups({ threads }: { threads: Threads }): JSX.Element {
  const groups = useMatchingGroups(threads);
  const cards = useMemo(() => byStack(threads, groups), [groups]);
  const [shown, more] = useLimit(cards, useScope().is_printing ? 12 : 20);
  return (
    <>
      <FilterBar threads={threads} groups={groups} />
      {shown.map(([key, alike]) => (
        <GroupCard
          key={key}
          threads={threads}
          groups={alike}
          title={(countOf(alike) === 1 && alike[0]!.names[0]) || alike[0]!.pattern}
        />
      ))}
      {groups.length === 0 && <p class="empty">No {threads.noun} matches.</p>}
      {more}
    </>
  );
}
