// The dominator tree, fetched a page of children at a time. The URL lists the objects that are open.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useAnswer } from "../../api";
import { formatCount, formatValue } from "../../format";
import type { Children } from "../../page";
import { Card } from "../../parts/card";
import { Icon } from "../../parts/icon";
import { handleKey } from "../../parts/keys";
import { Meter } from "../../parts/meter";
import { Status } from "../../parts/status";
import { currentRoute, navigate, type Route } from "../../route";
import { useScope } from "../../scope";

function openAddresses(parameters: Route["parameters"]): string[] {
  return parameters.open?.split(" ") ?? [];
}

function focusNeighbour(row: HTMLElement, step: number): void {
  const rows = [...row.closest(".tree")!.querySelectorAll<HTMLElement>(".tree-row")];
  rows[rows.indexOf(row) + step]?.focus();
}

function Branch({
  node,
  depth,
  is_first,
}: {
  node: Children["nodes"][number];
  depth: number;
  is_first: boolean;
}): JSX.Element {
  const { parameters, adjust, href } = useScope();
  const is_open = node.has_children && openAddresses(parameters).includes(node.address);
  const toggle = (): void => {
    const open = openAddresses(currentRoute().parameters);
    if (node.has_children)
      adjust({ open: (is_open ? open.filter((each) => each !== node.address) : [...open, node.address]).join(" ") });
  };
  const object_href = href("heap/object", { object: node.address });
  const onKeyDown = (event: JSX.TargetedKeyboardEvent<HTMLElement>): void => {
    const row = event.currentTarget;
    handleKey(event, {
      ArrowDown: () => focusNeighbour(row, 1),
      ArrowUp: () => focusNeighbour(row, -1),
      ArrowRight: is_open ? () => focusNeighbour(row, 1) : toggle,
      ArrowLeft: is_open
        ? toggle
        : () => (row.closest("[role=group]")?.previousElementSibling as HTMLElement | null)?.focus(),
      Enter: () => navigate(object_href),
    });
  };
  // Opening one row changes the URL, which must not draw all the others again.
  return useMemo(
    () => (
      <>
        <div
          class="tree-row"
          role="treeitem"
          aria-level={depth + 1}
          aria-expanded={node.has_children ? is_open : undefined}
          tabIndex={is_first ? 0 : -1}
          style={{ "--depth": depth }}
          onClick={(event) => event.target instanceof HTMLAnchorElement || toggle()}
          onKeyDown={onKeyDown}
        >
          <Icon name="chevron" />
          <span class="name">
            {node.name} <span class="faint">{node.detail}</span>
          </span>
          <a class="address" href={object_href} tabIndex={-1}>
            {node.address}
          </a>
          <b>{node.size}</b>
          <Meter share={node.share} />
          <span class="share">{formatValue(node.share, "share")}</span>
        </div>
        {is_open && (
          <div role="group">
            <Branches object={node.address} offset={0} depth={depth + 1} />
          </div>
        )}
      </>
    ),
    [node, is_open],
  );
}

function Branches({ object, offset, depth }: { object: string | null; offset: number; depth: number }): JSX.Element {
  const answer = useAnswer<Children>("heap/children", { object, offset });
  const [shows_next, setShowsNext] = useState(false);
  const { nodes = [], total = 0 } = answer.value ?? {};
  const end = offset + nodes.length;
  return (
    <>
      <Status {...answer} />
      {nodes.map((node, index) => (
        <Branch key={node.address} node={node} depth={depth} is_first={depth === 0 && offset + index === 0} />
      ))}
      {shows_next && <Branches object={object} offset={end} depth={depth} />}
      {!shows_next && end < total && (
        <button class="more" style={{ "--depth": depth }} onClick={() => setShowsNext(true)}>
          Show more of the other {formatCount(total - end)}
        </button>
      )}
    </>
  );
}

export function DominatorTree(): JSX.Element {
  return (
    <Card title="Objects by what they alone keep alive" aside="Arrow keys move and open; Enter inspects">
      <div class="tree" role="tree" aria-label="Dominator tree">
        <Branches object={null} offset={0} depth={0} />
      </div>
    </Card>
  );
}
