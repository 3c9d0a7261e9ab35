// Every view has a URL: #/SECTION/VIEW?PARAMETERS.

import { useLayoutEffect, useState } from "preact/hooks";

export type Parameters = Record<string, string | number | null | undefined>;

export interface Route {
  /** `threads/stacks` */
  path: string;
  parameters: Record<string, string>;
}

export function currentRoute(): Route {
  const [path = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, parameters: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** With its `?`, and without the parameters that are empty. */
export function queryString(parameters: Parameters): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(parameters)) {
    if (value != null && value !== "") query.set(key, String(value));
  }
  const text = query.toString();
  return text && `?${text}`;
}

export function hrefOf(path: string, parameters: Parameters = {}): string {
  return `#/${path}${queryString(parameters)}`;
}

/** Unlike a change of `location`, this tells listeners at once, so that typing loses no key. */
export function navigate(href: string, history_entry: "push" | "replace" = "push"): void {
  history[`${history_entry}State`](null, "", href);
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
