import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { ask, useAnswer } from "../api";
import { counted } from "../format";
import type { Process, QueryAnswer, Schema } from "../page";
import { Card } from "../parts/card";
import { ObjectLink } from "../parts/object_link";
import { Sentence } from "../parts/sentence";
import { Status } from "../parts/status";
import { useScope } from "../scope";
import { Pager, useOffset } from "./heap/paged_tables";

/** Each is offered if a process has the section that it needs. */
const examples: [needs: keyof Process, title: string, sql: string][] = [
  ["id", "Findings", "SELECT rule, severity, title FROM findings ORDER BY rank"],
  [
    "threads",
    "Busy threads",
    "SELECT process, dump, count(*) AS threads, activity, site\nFROM threads WHERE NOT is_idle\n" +
      "GROUP BY process, dump, activity, site ORDER BY threads DESC",
  ],
  [
    "gc",
    "Pauses by cause",
    "SELECT kind, cause, count(*) AS pauses, sum(pause_seconds) AS seconds\nFROM gc_events\n" +
      "GROUP BY kind, cause ORDER BY seconds DESC",
  ],
  [
    "heap",
    "Largest objects",
    "SELECT address, class, retained_bytes\nFROM heap_dominators WHERE dominator = 'root'\nORDER BY retained_bytes DESC",
  ],
  [
    "recording",
    "Events by type",
    "SELECT type, count(*) AS events, sum(seconds) AS seconds\nFROM jfr_events\nGROUP BY type ORDER BY events DESC",
  ],
];

function Answer({ answer: { columns, rows, has_more } }: { answer: QueryAnswer }): JSX.Element {
  const { page, process } = useScope();
  // The object view shows one process, and an address does not say which.
  const has_links = page.processes.every(({ heap }, index) => !!heap === (index === process));
  const is_figure = columns.map((_, index) => rows.every((row) => row[index]?.is_figure ?? true));
  return (
    <Card title="Answer" aside={counted(rows.length, "row") + (has_more ? ", and more" : "")}>
      <div class="scroller">
        <table class="answer" aria-label="Answer">
          <thead>
            <tr>
              {columns.map((name, index) => (
                <th class={is_figure[index] ? "figure" : ""}>{name}</th>
              ))}
            </tr>
          </thead>
          {rows.map((row) => (
            <tbody>
              <tr>
                {row.map((cell, index) => (
                  <td class={is_figure[index] ? "figure" : ""}>
                    {!cell ? (
                      <span class="faint">NULL</span>
                    ) : has_links && /^0x[0-9a-f]+$/.test(cell.text) ? (
                      <ObjectLink address={cell.text} />
                    ) : (
                      cell.text
                    )}
                  </td>
                ))}
              </tr>
            </tbody>
          ))}
        </table>
      </div>
    </Card>
  );
}

function Entry({ name, description }: { name: string; description: string }): JSX.Element {
  return (
    <>
      <code>{name}</code>
      <span>
        <Sentence text={description} />
      </span>
    </>
  );
}

function Reference(): JSX.Element {
  const answer = useAnswer<Schema>("schema", {});
  if (!answer.value) return <Status {...answer} />;
  return (
    <>
      <Card title="Tables">
        {answer.value.tables.map(({ usage, description, columns }) => (
          <details class="reference">
            <summary>
              <Entry name={usage} description={description} />
            </summary>
            {columns.map((column) => (
              <p>
                <Entry name={column.name} description={`${column.type}: ${column.description}`} />
              </p>
            ))}
          </details>
        ))}
      </Card>
      <Card title="Functions">
        <div class="reference">
          {answer.value.functions.map(({ usage, description }) => (
            <p>
              <Entry name={usage} description={description} />
            </p>
          ))}
        </div>
      </Card>
    </>
  );
}

export function QueryView(): JSX.Element {
  const { page, parameters, go, hrefWith } = useScope();
  const sql = parameters.sql ?? "";
  const [draft, setDraft] = useState(sql);
  const [is_stopped, setStopped] = useState(false);
  const offset = useOffset();
  useLayoutEffect(() => {
    setDraft(sql);
    setStopped(false);
  }, [sql, offset]);
  const answer = useAnswer<QueryAnswer>(sql && !is_stopped ? "query" : null, { sql, offset });
  const run = (event: Event): void => {
    event.preventDefault();
    setStopped(false);
    go({ sql: draft, offset: null });
  };
  const stop = (): void => {
    setStopped(true);
    // If the server is gone, so is the query.
    ask("api/stop", { method: "POST" }).catch(() => {});
  };
  return (
    <>
      <form class="sql" onSubmit={run}>
        <textarea
          aria-label="SQL"
          rows={Math.min(Math.max(draft.split("\n").length + 1, 4), 20)}
          spellcheck={false}
          placeholder="SELECT state, count(*) FROM threads GROUP BY state"
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event)}
        />
        <div class="toolbar">
          <button class="primary" title="Ctrl+Enter">
            Run
          </button>
          <button type="button" disabled={!answer.pending} onClick={stop}>
            Stop
          </button>
          {examples.map(
            ([needs, title, text]) =>
              page.processes.some((process) => process[needs]) && (
                <a href={hrefWith({ sql: text, offset: null })}>{title}</a>
              ),
          )}
        </div>
      </form>
      {is_stopped ? <p role="status">Stopped.</p> : <Status {...answer} />}
      {answer.value && !answer.error && (
        <>
          <Answer answer={answer.value} />
          <Pager has_more={answer.value.has_more} />
        </>
      )}
      <Reference />
    </>
  );
}
