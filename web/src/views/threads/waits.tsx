import type { Point } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatCount, plain } from "../../format";
import type { Threads } from "../../page";
import { Card } from "../../parts/card";
import { Sentence } from "../../parts/sentence";
import { only, TableCards } from "../../parts/table";
import { useWidth } from "../../parts/use_width";
import { useScope } from "../../scope";
import { useStacksLink } from "./filter";
import { label_height, layOutWaits, node_size } from "./wait_layout";

const least_zoom = 0.75;

function centredAt({ x, y }: Point, width: number, height: number): JSX.CSSProperties {
  return { left: `${x - width / 2}px`, top: `${y - height / 2}px`, width: `${width}px`, height: `${height}px` };
}

export function WaitsView({ threads }: { threads: Threads }): JSX.Element {
  const { process, is_printing } = useScope();
  const linkOf = useStacksLink(process);
  const { nodes, edges, omitted_nodes } = threads.waits;
  const [ref, width] = useWidth();
  const across = useMemo(() => layOutWaits(threads.waits, "LR"), [threads]);
  const fits_across = width === 0 || across.width * least_zoom <= width;
  const down = useMemo(() => (fits_across ? null : layOutWaits(threads.waits, "TB")), [threads, fits_across]);
  const placed = down && down.width < across.width ? down : across;
  const on_cycle = new Set(edges.filter((edge) => edge.is_on_cycle).map(({ from }) => from));
  // On a screen, scrolling is better than unreadable text.
  const zoom = Math.max(is_printing ? 0 : least_zoom, Math.min(1, width / placed.width));
  return (
    <>
      <Card
        title="Who waits for whom"
        aside={
          <>
            {on_cycle.size > 0 && <span class="key deadlocked">on a cycle</span>}
            {edges.some((edge) => edge.is_inferred) && <span>dashed: inferred</span>}
            {omitted_nodes > 0 && <span>and {formatCount(omitted_nodes)} more, not drawn</span>}
          </>
        }
      >
        <div class="waits" ref={ref}>
          <div style={{ width: `${placed.width}px`, height: `${placed.height}px`, zoom }}>
            <svg width={placed.width} height={placed.height} aria-hidden="true">
              {["plain", "cycle"].map((kind) => (
                <marker
                  id={`${kind}-${is_printing}`}
                  class={kind}
                  viewBox="0 0 8 8"
                  refX="8"
                  refY="4"
                  markerWidth="9"
                  markerHeight="9"
                  markerUnits="userSpaceOnUse"
                  orient="auto"
                >
                  <path d="M0 0L8 4 0 8z" />
                </marker>
              ))}
              {edges.map(({ is_on_cycle, is_inferred }, index) => {
                const kind = is_on_cycle ? "cycle" : "plain";
                return (
                  <path
                    class={`edge ${kind} ${is_inferred ? "inferred" : ""}`}
                    d={placed.edges[index]!.path}
                    marker-end={`url(#${kind}-${is_printing})`}
                  />
                );
              })}
            </svg>
            {edges.map(({ from, to, label }, index) => {
              const edge = placed.edges[index]!;
              const title = `${nodes[from]!.label} waits for ${nodes[to]!.label}: ${label}`;
              return (
                label && (
                  <span
                    class="edge-label"
                    role="img"
                    aria-label={title}
                    title={title}
                    style={centredAt(edge.label, edge.label_width, label_height)}
                  >
                    <Sentence text={label} />
                  </span>
                )
              );
            })}
            {nodes.map(({ label, detail, tone, count }, index) => (
              <a
                class={`node ${tone} ${on_cycle.has(index) ? "cycle" : ""}`}
                href={linkOf(label)}
                title={`${label}\n${plain(detail)}`}
                style={centredAt(placed.nodes[index]!, node_size.width, node_size.height)}
              >
                <b class="name">
                  {count > 1 && <span class="count">{formatCount(count)} × </span>}
                  {label}
                </b>
                <span class="detail">
                  <Sentence text={detail} />
                </span>
              </a>
            ))}
          </div>
        </div>
        <p class="hint">An arrow leads from a waiter to the one that it waits for. Choose a box to see its stack.</p>
      </Card>
      {!is_printing && <TableCards tables={only(threads.tables, "locks")} />}
    </>
  );
}
