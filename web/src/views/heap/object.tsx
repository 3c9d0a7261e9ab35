import type { JSX } from "preact";
import { useAnswer } from "../../api";
import type { Tables } from "../../page";
import { QueryForm } from "../../parts/query_form";
import { Status } from "../../parts/status";
import { except, only, TableCards } from "../../parts/table";
import { Tabs } from "../../parts/tabs";
import { useScope } from "../../scope";
import { AnswerTables, useOffset } from "./paged_tables";

const aspects = { contents: "Contents", referrers: "Referrers", path: "Path from a root" };

function Referrers({ object }: { object: string }): JSX.Element {
  const answer = useAnswer<Tables>("heap/referrers", { object, offset: useOffset() });
  return <AnswerTables answer={answer} if_empty="No object refers to it." is_paged />;
}

function PathFromRoot({ object }: { object: string }): JSX.Element {
  const { parameters, go } = useScope();
  const answer = useAnswer<Tables>("heap/path", { object, weak: parameters.weak });
  return (
    <>
      <label class="toolbar">
        <input
          type="checkbox"
          checked={!!parameters.weak}
          onChange={(event) => go({ weak: event.currentTarget.checked ? 1 : null })}
        />
        Follow soft, weak and final references
      </label>
      <AnswerTables answer={answer} if_empty="No path leads to it." is_paged={false} />
    </>
  );
}

export function ObjectView(): JSX.Element {
  const { parameters, hrefWith, go } = useScope();
  const { object, show } = parameters;
  const aspect = show === "referrers" || show === "path" ? show : "contents";
  const offset = useOffset();
  const answer = useAnswer<Tables>(object ? "heap/object" : null, {
    object,
    offset: aspect === "contents" ? offset : 0,
  });
  const tables = answer.value?.tables ?? [];
  const tabs = Object.entries(aspects).map(([key, title]) => ({
    title,
    href: hrefWith({ show: key, offset: null }),
    is_current: key === aspect,
  }));
  return (
    <>
      <QueryForm
        key={object}
        fields={[{ name: "object", label: "Address or static field", example: "com.example.Baskets.OPEN" }]}
        action="Inspect"
        onSubmit={(values) => go({ ...values, show: null, offset: null })}
      />
      <Status {...answer} />
      {!object && <p class="empty">Follow an address from any table or from the dominator tree, or enter one here.</p>}
      {object && answer.value && (
        <>
          <TableCards tables={only(tables, "object")} />
          <Tabs look="segments" label="Aspects of the object" tabs={tabs} />
          {aspect === "contents" && (
            <AnswerTables
              answer={{ value: { tables: except(tables, "object") }, pending: null, error: null }}
              if_empty="It has no fields or elements."
              is_paged
            />
          )}
          {aspect === "referrers" && <Referrers object={object} />}
          {aspect === "path" && <PathFromRoot object={object} />}
        </>
      )}
    </>
  );
}
