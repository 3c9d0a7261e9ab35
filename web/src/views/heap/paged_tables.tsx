import type { JSX } from "preact";
import type { Answer } from "../../api";
import { formatCount } from "../../format";
import type { Tables } from "../../page";
import { Status } from "../../parts/status";
import { TableCards } from "../../parts/table";
import { useScope } from "../../scope";

const page_rows = 100;

export function useOffset(): number {
  return Math.max(0, Math.floor(Number(useScope().parameters.offset)) || 0);
}

export function Pager({ has_more }: { has_more: boolean }): JSX.Element | null {
  const { go } = useScope();
  const offset = useOffset();
  if (offset === 0 && !has_more) return null;
  return (
    <nav class="toolbar" aria-label="Pages">
      <button disabled={offset === 0} onClick={() => go({ offset: Math.max(0, offset - page_rows) || null })}>
        Previous
      </button>
      <button disabled={!has_more} onClick={() => go({ offset: offset + page_rows })}>
        Next
      </button>
      <span>From row {formatCount(offset + 1)}</span>
    </nav>
  );
}

interface Props {
  answer: Answer<Tables>;
  /** What to say if no table has a row. */
  if_empty: string;
  is_paged: boolean;
  linkOf?(column_key: string, text: string): string | null;
}

/** An answer of the server, with its progress or its failure. */
export function AnswerTables({ answer, if_empty, is_paged, linkOf }: Props): JSX.Element {
  const tables = answer.value?.tables ?? [];
  const has_more = tables.some(({ rows, omitted_rows }) => omitted_rows > 0 && rows.length >= page_rows);
  return (
    <>
      <Status {...answer} />
      {answer.value && tables.every(({ rows }) => rows.length === 0) && <p class="empty">{if_empty}</p>}
      <TableCards tables={tables} first_rows={page_rows} linkOf={linkOf} />
      {is_paged && <Pager has_more={has_more} />}
    </>
  );
}
