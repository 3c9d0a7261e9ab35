import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatValue, shortName } from "../../format";
import type { HeapNode } from "../../page";
import { Card } from "../../parts/card";
import { Icon } from "../../parts/icon";
import { handleKey } from "../../parts/keys";
import { ObjectLink } from "../../parts/object_link";
import { useWidth } from "../../parts/use_width";
import { useScope } from "../../scope";
import { seriesColour } from "../timeline/series";
import { squarify, type Box } from "./squarify";

interface Tile extends Box {
  node: HeapNode;
  /** The indexes of the children that lead here from the top. */
  trail: number[];
  depth: number;
  /** An index for `seriesColour`. */
  colour: number;
  /** Of the box at the top of the picture. */
  share: number;
  /** How many of its ancestors have that colour. */
  shade: number;
}

const height = 480;
const title_height = 22;
const inset = 3;
const nearly_all = 0.9;
const grey = 7;

/** Parents come before their children, which are drawn over them. */
function tilesOf(parent: HeapNode, trail: number[], box: Box, outer: Tile | null): Tile[] {
  const depth = outer ? outer.depth + 1 : 0;
  // Colours tell branches apart, so they are dealt again inside a box that is nearly the whole picture.
  const inherited = outer && outer.share < nearly_all ? outer : null;
  const children = parent.children.map((node, index) => ({ node, index })).filter(({ node }) => node.bytes > 0);
  const own_bytes = children.reduce((rest, { node }) => rest - node.bytes, parent.bytes);
  const boxes = squarify([...children.map(({ node }) => node.bytes), ...(own_bytes > 0 ? [own_bytes] : [])], box);
  return children.flatMap(({ node, index }, place) => {
    const share = (node.bytes / parent.bytes) * (outer?.share ?? 1);
    const colour = inherited?.colour ?? (share >= nearly_all && node.children.length > 0 ? grey : place % grey);
    const shade = inherited ? inherited.shade + 1 : 0;
    const tile: Tile = { ...boxes[place]!, node, trail: [...trail, index], depth, share, colour, shade };
    if (!(tile.width >= 3 && tile.height >= 3)) return [];
    const inner = {
      x: tile.x + inset,
      y: tile.y + title_height,
      width: tile.width - 2 * inset,
      height: tile.height - title_height - inset,
    };
    const has_room = inner.width > 50 && inner.height > 28;
    return [tile, ...(has_room ? tilesOf(node, tile.trail, inner, tile) : [])];
  });
}

/** The nodes along a trail, as far as it exists. */
function follow(top: HeapNode, trail: number[]): HeapNode[] {
  const child = top.children[trail[0] ?? -1];
  return [top, ...(child ? follow(child, trail.slice(1)) : [])];
}

export function Treemap({ top }: { top: HeapNode }): JSX.Element {
  const { parameters, hrefWith, go } = useScope();
  const [ref, width] = useWidth();
  const asked = parameters.node ? parameters.node.split(".").map(Number) : [];
  const crumbs = follow(top, asked);
  const trail = asked.slice(0, crumbs.length - 1);
  const current = crumbs.at(-1)!;
  const tiles = useMemo(
    () => (width > 0 ? tilesOf(current, trail, { x: 0, y: 0, width, height }, null) : []),
    [current, width],
  );
  const [pointed, setPointed] = useState<HeapNode | null>(null);
  const described = pointed ?? current;

  // The tile that was chosen is gone, and the keyboard needs a place to go on from.
  const last = useRef(current);
  useLayoutEffect(() => {
    if (last.current !== current) ref.current!.focus({ preventScroll: true });
    last.current = current;
    setPointed(null);
  }, [current]);

  return (
    <Card title="What keeps the memory alive" aside="Each box holds what it alone keeps alive">
      <nav class="crumbs" aria-label="Place in the treemap">
        {crumbs.map((node, depth) => (
          <>
            {depth > 0 && <Icon name="chevron" />}
            <a href={node === current ? undefined : hrefWith({ node: trail.slice(0, depth).join(".") })}>
              {depth === 0 ? "The whole heap" : shortName(node.name)}
            </a>
          </>
        ))}
        {current.address && <ObjectLink address={current.address} />}
      </nav>
      <div
        class="treemap"
        ref={ref}
        tabIndex={-1}
        style={{ height: `${height}px` }}
        onMouseLeave={() => setPointed(null)}
        onKeyDown={(event) => handleKey(event, { Escape: () => go({ node: trail.slice(0, -1).join(".") }) })}
      >
        {tiles.length === 0 && <p class="empty">Nothing below this is large enough to draw.</p>}
        {tiles.map(({ node, trail, depth, colour, shade, x, y, width, height }) => (
          <a
            key={trail.join(".")}
            href={hrefWith({ node: trail.join(".") })}
            aria-label={`${node.name}, ${node.detail}, ${node.size}`}
            tabIndex={depth === 0 ? 0 : -1}
            style={{
              left: `${x}px`,
              top: `${y}px`,
              width: `${width}px`,
              height: `${height}px`,
              "--colour": `var(${seriesColour(colour)})`,
              "--strength": `${Math.min(46, 18 + shade * 7)}%`,
            }}
            onMouseEnter={() => setPointed(node)}
            onFocus={() => setPointed(node)}
          >
            {width > 44 && height > 18 && (
              <span>
                <b>{shortName(node.name)}</b> {node.size} <i>{node.detail}</i>
              </span>
            )}
          </a>
        ))}
      </div>
      <p class="caption">
        <span class="name">
          {described.name} <span class="faint">{described.detail}</span>
        </span>
        <b>
          {described.size} ({formatValue(described.bytes / (top.bytes || 1), "share")})
        </b>
      </p>
    </Card>
  );
}
