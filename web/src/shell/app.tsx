import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Page } from "../page";
import { handleKey, type KeyActions } from "../parts/keys";
import { Tabs } from "../parts/tabs";
import { navigate, useRoute } from "../route";
import { makeScope, processOf, ScopeContext } from "../scope";
import { Heading } from "./heading";
import { findView, sectionsOf } from "./sections";
import { Sidebar } from "./sidebar";
import { useTheme } from "./theme";

function useShortcuts(actions: KeyActions): void {
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const is_typing = event.target instanceof Element && event.target.matches("input, select, textarea");
      if (!is_typing && !event.defaultPrevented) handleKey(event, actions);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}

export function App({ page }: { page: Page }): JSX.Element {
  const route = useRoute();
  const [theme, toggleTheme] = useTheme();
  const process = processOf(page, route);
  const sections = useMemo(() => sectionsOf(page, page.processes[process]), [process]);
  const [section, view] = findView(sections, route.path);
  const scope = useMemo(() => makeScope(page, { ...route, path: view.path }, theme, false), [route, theme]);
  const main = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    document.title = `${section.title} · ${page.subject} · culprit`;
    if (!route.parameters.finding) scrollTo(0, 0);
    // The link that was followed may be gone, and the keyboard would start again from the top.
    if (route.path && document.activeElement === document.body) main.current!.focus({ preventScroll: true });
  }, [view]);

  const stepView = (step: number) => (): void => {
    const next = section.views[section.views.indexOf(view) + step];
    if (next) navigate(scope.href(next.path));
  };
  useShortcuts({
    ...Object.fromEntries(sections.map(({ key }, index) => [index + 1, () => navigate(scope.href(key))])),
    "[": stepView(-1),
    "]": stepView(1),
    "/": () => main.current!.querySelector<HTMLElement>("input, textarea")?.focus(),
    t: toggleTheme,
  });

  return (
    <ScopeContext.Provider value={scope}>
      <button class="skip" onClick={() => main.current!.focus()}>
        Skip to the content
      </button>
      <Sidebar sections={sections} current={section} path={view.path} onToggleTheme={toggleTheme} />
      <main ref={main} tabIndex={-1}>
        <Heading section={section} />
        {section.views.length > 1 && (
          <Tabs
            look="tabs"
            label={`Views of ${section.title}`}
            tabs={section.views.map((each) => ({
              title: each.title,
              href: scope.href(each.path),
              is_current: each === view,
            }))}
          />
        )}
        <div class="view" key={`${process} ${view.path}`}>
          {view.content}
        </div>
      </main>
    </ScopeContext.Provider>
  );
}
