import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { capitalised, formatCount, plain } from "../../format";
import type { ThreadGroup, Threads } from "../../page";
import { useLimit } from "../../parts/use_limit";
import { VirtualList } from "../../parts/virtual_list";
import { useScope } from "../../scope";
import { FilterBar, useMatchingGroups } from "./filter";
import { GroupCard } from "./stacks";
import { Strip } from "./strip";

interface Row {
  name: string;
  group: ThreadGroup;
}

const most_dumps_with_words = 6;
const printed_rows = 40;

function threadRows(group: ThreadGroup): Row[] {
  const rows = group.names.map((name) => ({ name, group }));
  const unnamed = group.count - rows.length;
  return unnamed > 0 ? [...rows, { name: `${formatCount(unnamed)} more of ${group.pattern}`, group }] : rows;
}

/** Paper has room only for a row for each group. */
function groupRow(group: ThreadGroup): Row {
  return { name: `${formatCount(group.count)} × ${group.pattern}`, group };
}

export function ThreadHistory({ threads }: { threads: Threads }): JSX.Element {
  const { parameters, hrefWith, is_printing } = useScope();
  const groups = useMatchingGroups(threads);
  const all_rows = useMemo(() => (is_printing ? groups.map(groupRow) : groups.flatMap(threadRows)), [groups]);
  const [rows, more] = useLimit(all_rows, is_printing ? printed_rows : Infinity);
  const has_words = threads.dumps.length <= most_dumps_with_words;
  // Names may repeat, so the stack tells namesakes apart.
  const isChosen = ({ name, group }: Row): boolean =>
    name === parameters.thread && String(group.stack) === parameters.stack;
  const chosen = rows.find(isChosen);
  const row = (index: number): JSX.Element => {
    const { name, group } = rows[index]!;
    return (
      <a
        class="history-row"
        href={hrefWith({ thread: name, stack: group.stack })}
        aria-current={rows[index] === chosen}
      >
        <span class="name">{name}</span>
        <Strip threads={threads} group={group} is_wide has_words={has_words} />
      </a>
    );
  };
  return (
    <>
      {!is_printing && <FilterBar threads={threads} groups={groups} />}
      <section class={`card history ${has_words ? "" : "wordless"} ${chosen ? "short" : ""}`}>
        <div class="history-row head">
          <span>{capitalised(threads.noun)}</span>
          <span class={has_words ? "strip wide" : "ends"}>
            {(has_words ? threads.dumps : [threads.dumps[0]!, threads.dumps.at(-1)!]).map(({ label, path }) => (
              <span title={path}>{label}</span>
            ))}
          </span>
        </div>
        {is_printing ? (
          rows.map((_, index) => row(index))
        ) : (
          <VirtualList label={`Each ${threads.noun}`} count={rows.length} row_height={28} row={row} />
        )}
        {rows.length === 0 && <p class="empty">No {threads.noun} matches.</p>}
        {!has_words && (
          <ul class="legend">
            {threads.activities.map(({ text, tone }) => (
              <li class={`key ${tone}`}>{plain(text)}</li>
            ))}
          </ul>
        )}
      </section>
      {more}
      {chosen && <GroupCard threads={threads} groups={[chosen.group]} title={chosen.name} />}
    </>
  );
}
