import type { JSX } from "preact";
import { formatCount } from "../../format";
import type { ThreadGroup, Threads } from "../../page";
import { CopyButton } from "../../parts/copy_button";
import { useLimit } from "../../parts/use_limit";
import { useScope } from "../../scope";
import { FilterBar, useMatchingGroups } from "./filter";
import { Stack } from "./stack";
import { lastActivity, latestDump } from "./states";
import { Strip } from "./strip";

export function GroupCard({
  threads,
  group,
  title,
}: {
  threads: Threads;
  group: ThreadGroup;
  title: string;
}): JSX.Element {
  const activity = lastActivity(threads, group);
  const stack = threads.stacks[group.stack] ?? [];
  const text = [title, ...stack.map((frame) => `\tat ${threads.frames.texts[frame]}`)].join("\n");
  return (
    <section class="card group">
      <header>
        <b class="count">{formatCount(group.count)}</b>
        <h2 class="name">{title}</h2>
        {activity && <span class={`key ${activity.tone}`}>{activity.text}</span>}
        <div class="aside">
          {group.history[latestDump(threads)] === -1 && <span>not in the last dump</span>}
          {threads.dumps.length > 1 && <Strip threads={threads} group={group} />}
          <CopyButton text={text} what="the stack" />
        </div>
      </header>
      {stack.length > 0 && <Stack stack={stack} frames={threads.frames} />}
    </section>
  );
}

export function StackGroups({ threads }: { threads: Threads }): JSX.Element {
  const groups = useMatchingGroups(threads);
  const [shown, more] = useLimit(groups, useScope().is_printing ? 12 : 20);
  return (
    <>
      <FilterBar threads={threads} groups={groups} />
      {shown.map((group) => (
        <GroupCard
          key={`${group.stack} ${group.history} ${group.pattern}`}
          threads={threads}
          group={group}
          title={(group.count === 1 && group.names[0]) || group.pattern}
        />
      ))}
      {groups.length === 0 && <p class="empty">No {threads.noun} matches.</p>}
      {more}
    </>
  );
}
