// Places the frames of a flame graph. Node 0 stands for the whole; the others are those of `Flame`, one later.

import type { Flame } from "../page";

export interface FlameNode {
  /** An index into `Flame.frames`, or -1 for the whole. */
  frame: number;
  depth: number;
  value: number;
  /** Where it starts, in the unit of `value`. */
  start: number;
  parent: number;
  /** The first node after its descendants. */
  end: number;
}

export function placeNodes(flame: Flame): FlameNode[] {
  const end = flame.depths.length + 1;
  const nodes: FlameNode[] = [{ frame: -1, depth: 0, value: flame.total, start: 0, parent: 0, end }];
  const open = [0];
  const top_depth = flame.depths[0] ?? 0;
  flame.depths.forEach((given_depth, index) => {
    const depth = given_depth - top_depth + 1;
    const sibling = nodes[open[depth] ?? -1];
    while (open.length > depth) nodes[open.pop()!]!.end = nodes.length;
    const parent = open.at(-1)!;
    const start = sibling ? sibling.start + sibling.value : nodes[parent]!.start;
    open.push(nodes.length);
    nodes.push({ frame: flame.frame_indexes[index]!, depth, value: flame.values[index]!, start, parent, end });
  });
  return nodes;
}

/** The zoomed node with its ancestors, and those of its descendants that are wide enough to see, in preorder. */
export function visibleNodes(nodes: FlameNode[], zoomed: number, width: number): number[] {
  const most_boxes = 3000;
  const ancestors: number[] = [];
  for (let index = zoomed; index > 0;) ancestors.unshift((index = nodes[index]!.parent));
  const { value, end } = nodes[zoomed]!;
  for (let least_pixels = 2; ; least_pixels *= 1.5) {
    const shown = [zoomed];
    for (let index = zoomed + 1; index < end;) {
      const node = nodes[index]!;
      if ((node.value / value) * width >= least_pixels) shown.push(index++);
      else index = node.end;
    }
    if (shown.length <= most_boxes) return [...ancestors, ...shown];
  }
}

/** The value under the matching frames, counting a stack once however many of its frames match. */
export function matchedValue(nodes: FlameNode[], matches: boolean[]): number {
  let sum = 0;
  for (let index = 1; index < nodes.length;) {
    const node = nodes[index]!;
    if (matches[node.frame]) sum += node.value;
    index = matches[node.frame] ? node.end : index + 1;
  }
  return sum;
}
