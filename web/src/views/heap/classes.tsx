import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Heap } from "../../page";
import { SearchBox, useSearch } from "../../parts/search_box";
import { only, TableCard } from "../../parts/table";
import { useScope } from "../../scope";

/** In the explorer, the name of a class leads to its instances. */
export function useClassLinks(): (column: string, text: string) => string | null {
  const { page, href } = useScope();
  return (column, text) =>
    page.is_explorer && column === "class" ? href("heap/search", { in: "instances", text }) : null;
}

export function ClassesView({ heap }: { heap: Heap }): JSX.Element {
  const search = useSearch();
  const linkOf = useClassLinks();
  const tables = useMemo(
    () =>
      only(heap.tables, "histogram").map((table) => {
        const name = table.columns.findIndex(({ unit }) => unit === "name");
        return { ...table, rows: table.rows.filter((row) => row[name]?.[0].toLowerCase().includes(search)) };
      }),
    [heap, search],
  );
  return (
    <>
      {tables.map((table) => (
        <TableCard table={table} first_rows={50} linkOf={linkOf} aside={<SearchBox label="Filter classes" />} />
      ))}
    </>
  );
}
