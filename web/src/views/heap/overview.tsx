import type { JSX } from "preact";
import { capitalised } from "../../format";
import type { Heap, Table } from "../../page";
import { Card } from "../../parts/card";
import { Meter } from "../../parts/meter";
import { ObjectLink } from "../../parts/object_link";
import { Sentence } from "../../parts/sentence";
import { except, only, TableCards } from "../../parts/table";
import { Treemap } from "./treemap";

function Suspect({ title, share, steps }: Heap["suspects"][number]): JSX.Element {
  return (
    <Card title={<Sentence text={capitalised(title)} />} aside={<Meter share={share} />}>
      <ol class="path" aria-label="Path from a root">
        {steps.map(({ link, object, address, size }) => (
          <li>
            <span class="name">
              <b>{link}</b> <span class="faint">→</span> <ObjectLink address={address}>{object}</ObjectLink>
            </span>
            <span class="size">{size}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function HeapOverview({ heap }: { heap: Heap }): JSX.Element {
  return (
    <>
      {heap.treemap.children.length > 0 && <Treemap top={heap.treemap} />}
      {heap.suspects.map((suspect) => (
        <Suspect {...suspect} />
      ))}
      <TableCards tables={only(heap.tables, "summary")} />
    </>
  );
}

/** Those that no other view shows. */
export function detailTables(heap: Heap): Table[] {
  return except(heap.tables, "summary", "histogram").filter(({ rows }) => rows.length > 0);
}

export function HeapDetails({ heap }: { heap: Heap }): JSX.Element {
  return <TableCards tables={detailTables(heap)} />;
}
