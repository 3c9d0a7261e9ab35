// Lays out any table, so that a new one in the binary needs no code here.

import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { capitalised, counted, formatCount } from "../format";
import type { Cell, Table, Unit } from "../page";
import { useScope } from "../scope";
import { Card } from "./card";
import { Meter } from "./meter";
import { Name } from "./name";
import { ObjectLink } from "./object_link";
import { Sentence } from "./sentence";
import { useLimit } from "./use_limit";

type Column = Table["columns"][number] & { index: number };
type Order = { index: number; is_descending: boolean };

interface Props {
  table: Table;
  first_rows?: number;
  aside?: ComponentChildren;
  /** The keys of the figures in a record that are repeated in large type. */
  headlines?: string[];
  /** Where a cell leads, if anywhere. */
  linkOf?(column_key: string, text: string): string | null;
}

function isFigure(unit: Unit): boolean {
  return unit !== "words" && unit !== "name" && unit !== "lines";
}

function filledColumns(table: Table): Column[] {
  return table.columns
    .map((column, index) => ({ ...column, index }))
    .filter(({ index }) => table.rows.some((row) => row[index]));
}

function compareCells(a: Cell | undefined, b: Cell | undefined): number {
  if (!a || !b) return Number(!!a) - Number(!!b);
  return a[1] !== undefined && b[1] !== undefined ? a[1] - b[1] : a[0].localeCompare(b[0]);
}

function sortedRows(rows: Cell[][], order: Order | null): Cell[][] {
  if (!order) return rows;
  return [...rows].sort((a, b) => compareCells(a[order.index], b[order.index]) * (order.is_descending ? -1 : 1));
}

/** The amount by which the rows came ordered, which gets a bar. */
function rankingColumn(table: Table, columns: Column[]): Column | undefined {
  const amounts: Unit[] = ["bytes", "seconds", "count", "share"];
  return columns.find(({ unit, index }) => {
    const values = table.rows.map((row) => row[index]?.[1] ?? 0);
    const descends = values.every((value, row) => row === 0 || value <= values[row - 1]!);
    return amounts.includes(unit) && descends && values[0] !== values.at(-1);
  });
}

function Value({
  cell,
  column,
  linkOf,
}: { cell: Cell | undefined; column: Column } & Pick<Props, "linkOf">): JSX.Element {
  if (!cell) return <span class="faint">–</span>;
  if (column.key === "address" && cell[0].startsWith("0x")) return <ObjectLink address={cell[0]} />;
  const href = linkOf?.(column.key, cell[0]);
  const text = column.unit === "name" ? <Name text={cell[0]} /> : <Sentence text={cell[0]} />;
  return href ? <a href={href}>{text}</a> : text;
}

function classOf(column: Column): string {
  return isFigure(column.unit) ? "figure" : column.key === "address" ? "address" : column.unit;
}

function Figures({ table, headlines = [] }: Props): JSX.Element {
  const longest_in_tile = 20;
  const columns = filledColumns(table);
  const figure = (column: Column): JSX.Element => {
    const cell = table.rows[0]![column.index]!;
    return (
      <div class={cell[0].length > longest_in_tile ? "long" : ""}>
        <dt>{capitalised(column.title)}</dt>
        <dd class={classOf(column)}>
          <Value cell={cell} column={column} />
        </dd>
      </div>
    );
  };
  const first = headlines.flatMap((wanted) => columns.filter(({ key }) => key === wanted));
  return (
    <>
      {first.length > 0 && <dl class="figures headlines">{first.map(figure)}</dl>}
      <dl class="figures">{columns.map(figure)}</dl>
    </>
  );
}

function Lines({ text }: { text: string }): JSX.Element {
  const [shown, more] = useLimit(text.split("\n"), 5);
  return (
    <>
      <pre>{shown.join("\n")}</pre>
      {more}
    </>
  );
}

function Rows({ table, first_rows = 10, linkOf }: Props): JSX.Element {
  const { is_printing } = useScope();
  const [order, setOrder] = useState<Order | null>(null);
  const columns = useMemo(() => filledColumns(table), [table]);
  const ranking = useMemo(() => rankingColumn(table, columns), [table]);
  const rows = useMemo(() => sortedRows(table.rows, order), [table, order]);
  const [shown, more] = useLimit(rows, is_printing ? 25 : first_rows);
  const beside = columns.filter(({ unit }) => unit !== "lines");
  const below = columns.filter(({ unit }) => unit === "lines");
  const largest = (ranking && table.rows[0]?.[ranking.index]?.[1]) || 1;
  const sortBy = ({ index, unit }: Column): void =>
    setOrder({ index, is_descending: order?.index === index ? !order.is_descending : isFigure(unit) });
  return (
    <>
      <div class="scroller">
        <table aria-label={table.title}>
          <thead>
            <tr>
              {beside.map((column) => (
                <th
                  class={isFigure(column.unit) ? "figure" : ""}
                  aria-sort={
                    order?.index === column.index ? (order.is_descending ? "descending" : "ascending") : undefined
                  }
                >
                  <button onClick={() => sortBy(column)}>{capitalised(column.title)}</button>
                </th>
              ))}
            </tr>
          </thead>
          {shown.map((row) => (
            <tbody>
              <tr>
                {beside.map((column) => (
                  <td class={classOf(column)}>
                    <Value cell={row[column.index]} column={column} linkOf={linkOf} />
                    {column === ranking && <Meter share={(row[column.index]?.[1] ?? 0) / largest} />}
                  </td>
                ))}
              </tr>
              {below.map(
                ({ index }) =>
                  row[index] && (
                    <tr>
                      <td class="lines" colSpan={beside.length}>
                        <Lines key={row[index][0]} text={row[index][0]} />
                      </td>
                    </tr>
                  ),
              )}
            </tbody>
          ))}
        </table>
      </div>
      {more}
    </>
  );
}

export function TableCard(props: Props): JSX.Element {
  const { table, aside } = props;
  const count = table.rows.length;
  const extent =
    table.omitted_rows > 0 ? `${counted(count, "row")}, and ${formatCount(table.omitted_rows)} not listed` : null;
  // Not drawn again while the next answer of the server is on its way.
  const content = useMemo(() => (table.layout === "record" ? <Figures {...props} /> : <Rows {...props} />), [table]);
  return (
    <Card title={table.title} aside={(extent || aside) && [extent, aside]}>
      {count === 0 ? <p class="empty">None.</p> : content}
    </Card>
  );
}

/** Those that have rows. */
export function TableCards({ tables, ...rest }: { tables: Table[] } & Omit<Props, "table">): JSX.Element {
  return <>{tables.map((table) => table.rows.length > 0 && <TableCard key={table.key} table={table} {...rest} />)}</>;
}

export function only(tables: Table[], ...keys: string[]): Table[] {
  return keys.flatMap((key) => tables.filter((table) => table.key === key));
}

export function except(tables: Table[], ...keys: string[]): Table[] {
  return tables.filter(({ key }) => !keys.includes(key));
}
