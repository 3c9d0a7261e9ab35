// The screen shows one view at a time. For paper, all of them are drawn just before printing.

import { render, type JSX } from "preact";
import type { Page } from "../page";
import { currentRoute } from "../route";
import { makeScope, processOf, ScopeContext, type Scope } from "../scope";
import { Heading } from "./heading";
import { findView, sectionsOf, type Section } from "./sections";

function PrintedSection({ page, process, section }: { page: Page; process: number; section: Section }): JSX.Element {
  const open = currentRoute();
  const scopeOf = (path: string): Scope => {
    // The open view keeps its range and its search.
    const kept = path === open.path && process === processOf(page, open) ? open.parameters : {};
    return makeScope(page, { path, parameters: { ...kept, process: String(process) } }, "light", true);
  };
  return (
    <section class="view">
      <ScopeContext.Provider value={scopeOf(section.key)}>
        <Heading section={section} />
      </ScopeContext.Provider>
      {section.views.map(
        (view) =>
          !view.is_live && <ScopeContext.Provider value={scopeOf(view.path)}>{view.content}</ScopeContext.Provider>,
      )}
    </section>
  );
}

function Printout({ page }: { page: Page }): JSX.Element {
  const [verdict, evidence] = sectionsOf(page, undefined);
  return (
    <>
      <p class="faint">
        culprit {page.version} · {page.subject}
      </p>
      <PrintedSection page={page} process={0} section={verdict!} />
      {page.processes.map((process, index) =>
        sectionsOf(page, process).map(
          (section) => section.is_of_process && <PrintedSection page={page} process={index} section={section} />,
        ),
      )}
      <PrintedSection page={page} process={0} section={evidence!} />
    </>
  );
}

export function printEverySection(page: Page): void {
  const sheet = document.body.appendChild(document.createElement("div"));
  sheet.id = "printout";
  addEventListener("beforeprint", () => {
    const route = currentRoute();
    const [, open] = findView(sectionsOf(page, page.processes[processOf(page, route)]), route.path);
    if (!open.is_live) render(<Printout page={page} />, sheet);
  });
  addEventListener("afterprint", () => render(null, sheet));
}
