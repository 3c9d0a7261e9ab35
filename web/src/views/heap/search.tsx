import type { JSX } from "preact";
import { useAnswer } from "../../api";
import type { Tables } from "../../page";
import { QueryForm } from "../../parts/query_form";
import { Tabs } from "../../parts/tabs";
import { useScope } from "../../scope";
import { useClassLinks } from "./classes";
import { AnswerTables, useOffset } from "./paged_tables";

const searches = [
  { key: "classes", title: "Classes", parameter: "pattern", label: "Regular expression", example: "Session|Cache$" },
  { key: "instances", title: "Instances", parameter: "class", label: "Full class name", example: "java.util.HashMap" },
  { key: "strings", title: "Strings", parameter: "text", label: "Text in the string", example: "jdbc:" },
];

function Results({ search }: { search: (typeof searches)[number] }): JSX.Element {
  const { text } = useScope().parameters;
  const offset = useOffset();
  const linkOf = useClassLinks();
  const is_paged = search.key === "instances";
  const answer = useAnswer<Tables>(text ? `heap/${search.key}` : null, {
    [search.parameter]: text,
    offset: is_paged ? offset : null,
  });
  return (
    <AnswerTables
      answer={answer}
      if_empty="Nothing matches."
      is_paged={is_paged}
      linkOf={search.key === "classes" ? linkOf : undefined}
    />
  );
}

export function HeapSearch(): JSX.Element {
  const { parameters, href, go } = useScope();
  const search = searches.find(({ key }) => key === parameters.in) ?? searches[0]!;
  const tabs = searches.map(({ key, title }) => ({
    title,
    href: href("heap/search", { in: key }),
    is_current: key === search.key,
  }));
  return (
    <>
      <Tabs look="segments" label="What to search" tabs={tabs} />
      <QueryForm
        key={`${search.key} form`}
        fields={[{ name: "text", ...search }]}
        action="Search"
        onSubmit={(values) => go({ ...values, offset: null })}
      />
      <Results key={search.key} search={search} />
    </>
  );
}
