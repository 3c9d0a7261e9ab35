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

/** A line through the points, with rounded corners. One of the points is the centre of the label. */
function curveOf(points: Point[]): string {
  const near = (corner: Point, other: Point): string =>
    `${corner.x + (other.x - corner.x) / 5} ${corner.y + (other.y - corner.y) / 5}`;
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    return before && after
      ? `${near(point, before)}Q${point.x} ${point.y} ${near(point, after)}`
      : `${point.x} ${point.y}`;
  });
  return `M${steps.join("L")}`;
}

/** Waiters stand to the left of those that they wait for, or above them. */
export function layOutWaits({ nodes, edges }: WaitGraph, rankdir: "LR" | "TB"): WaitLayout {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 18, edgesep: 26, ranksep: 48, marginx: 8, marginy: 8 });
  nodes.forEach((_, index) => graph.setNode(String(index), { ...node_size }));
  edges.forEach(({ from, to, label }, index) => {
    const width = Math.min(240, label.length * 6.8 + 24);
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
