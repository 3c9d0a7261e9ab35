import type { JSX } from "preact";
import { useAnswer } from "../api";
import { capitalised } from "../format";
import type { Recording } from "../page";
import { FlameGraph } from "../parts/flame";
import { QueryForm } from "../parts/query_form";
import { Status } from "../parts/status";
import { TableCards } from "../parts/table";
import { Tabs } from "../parts/tabs";
import { useScope } from "../scope";

const filters = [
  { name: "from", label: "From", example: "90s" },
  { name: "to", label: "To", example: "10m" },
  { name: "thread", label: "Threads", example: "http-.*" },
  { name: "events", label: "List events", example: "ThreadStart|Park" },
];

function Flames({ flames }: Pick<Recording, "flames">): JSX.Element | null {
  const { parameters, hrefWith, is_printing } = useScope();
  const current = flames.find(({ key }) => key === parameters.flame) ?? flames[0];
  if (!current) return null;
  if (is_printing)
    return (
      <>
        {flames.map((flame) => (
          <FlameGraph flame={flame} />
        ))}
      </>
    );
  const tabs = flames.map((flame) => ({
    title: flame.key === "cpu" ? "CPU" : capitalised(flame.key.replace("-", " ")),
    href: hrefWith({ flame: flame.key, zoom: null }),
    is_current: flame === current,
  }));
  return (
    <>
      <Tabs look="segments" label="Flame graphs" tabs={tabs} />
      <FlameGraph key={current.key} flame={current} />
    </>
  );
}

export function RecordingView({ recording }: { recording: Recording }): JSX.Element {
  const { page, parameters, go, is_printing } = useScope();
  const filter = Object.fromEntries(filters.map(({ name }) => [name, parameters[name]]));
  const can_filter = page.is_explorer && !is_printing;
  const answer = useAnswer<Recording>(can_filter && Object.values(filter).some(Boolean) ? "recording" : null, filter);
  const { flames, tables } = answer.value ?? recording;
  return (
    <>
      {can_filter && (
        <QueryForm fields={filters} action="Filter" onSubmit={(values) => go({ ...values, zoom: null })} />
      )}
      <Status {...answer} />
      {flames.length === 0 && tables.every(({ rows }) => rows.length === 0) && <p class="empty">No event matches.</p>}
      <Flames flames={flames} />
      <TableCards tables={tables} first_rows={flames.length > 0 ? 6 : 25} />
    </>
  );
}
