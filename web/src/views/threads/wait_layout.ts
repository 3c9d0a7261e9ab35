import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { WaitGraph } from "../../page";

export const node_size = { width: 290, height: 68 };
export const label_height = 20;

export interface WaitLayout {
  width: number;
  height: number;
  /** Centres, in the order of the graph's nodes. */
  nodes: Point[];
  edges: { path: string; label: Point; label_width: number }[];
}

/** A curve through the ends that is pulled towards the points between. */
function curveOf(points: Point[]): string {
  const bends = points.slice(1, -1).map((point, index, inner) => {
    const next = inner[index + 1];
    const end = next ? { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 } : points.at(-1)!;
    return `Q${point.x} ${point.y} ${end.x} ${end.y}`;
  });
  return `M${points[0]!.x} ${points[0]!.y}${bends.join("")}`;
}

/** Waiters stand to the left of those that they wait for, or above them. */
export function layOutWaits({ nodes, edges }: WaitGraph, rankdir: "LR" | "TB"): WaitLayout {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 18, edgesep: 26, ranksep: 48, marginx: 8, marginy: 8 });
  nodes.forEach((_, index) => graph.setNode(String(index), { ...node_size }));
  edges.forEach(({ from, to, label }, index) => {
    const width = Math.min(240, label.length * 6.8 + 14);
    graph.setEdge(String(from), String(to), { width, height: label_height, labelpos: "c" }, String(index));
  });
  layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: nodes.map((_, index) => graph.node(String(index))),
    edges: edges.map(({ from, to }, index) => {
      const edge = graph.edge(String(from), String(to), String(index));
      return { path: curveOf(edge.points), label: edge, label_width: edge.width };
    }),
  };
}
