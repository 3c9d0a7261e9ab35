// What every view may ask about its surroundings.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Page } from "./page";
import { hrefOf, navigate, type Parameters, type Route } from "./route";

export type Theme = "light" | "dark";

export interface Scope {
  page: Page;
  /** An index into `page.processes`. */
  process: number;
  parameters: Route["parameters"];
  theme: Theme;
  is_printing: boolean;
  /** The URL of another view of the same process. */
  href(path: string, parameters?: Parameters): string;
  /** The URL of this view with some parameters changed. */
  hrefWith(changes: Parameters): string;
  /** Changes parameters of this view, in a step that the Back button undoes. */
  go(changes: Parameters): void;
  /** The same without such a step, for typing and panning. */
  adjust(changes: Parameters): void;
}

export function processOf(page: Page, route: Route): number {
  const asked = Number(route.parameters.process);
  return page.processes[asked] ? asked : (page.chains[0]?.[0]?.process ?? 0);
}

export function makeScope(page: Page, route: Route, theme: Theme, is_printing: boolean): Scope {
  const process = processOf(page, route);
  const href: Scope["href"] = (path, parameters) =>
    hrefOf(path, { process: page.processes.length > 1 ? process : null, ...parameters });
  const hrefWith: Scope["hrefWith"] = (changes) => href(route.path, { ...route.parameters, ...changes });
  return {
    page,
    process,
    parameters: route.parameters,
    theme,
    is_printing,
    href,
    hrefWith,
    go: (changes) => navigate(hrefWith(changes)),
    adjust: (changes) => navigate(hrefWith(changes), "replace"),
  };
}

export const ScopeContext = createContext<Scope | null>(null);

export function useScope(): Scope {
  return useContext(ScopeContext)!;
}
