import type { JSX } from "preact";
import { Sentence } from "../parts/sentence";
import { useScope } from "../scope";
import type { Section } from "./sections";

export function Heading({ section }: { section: Section }): JSX.Element {
  const { page, process } = useScope();
  const { label, synopsis } = page.processes[process] ?? { label: "", synopsis: "" };
  const is_alone = page.processes.length <= 1;
  const of_several = section.is_of_process
    ? `${label}: ${synopsis}`
    : (page.fleet ?? `${page.processes.length} processes`);
  return (
    <header class="heading">
      <h1>{section.title}</h1>
      <p>
        <Sentence text={is_alone ? synopsis : of_several} />
      </p>
    </header>
  );
}
