// Asks the explorer's server. The routes are listed in page.ts.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Pending } from "./page";
import { queryString, type Parameters } from "./route";
import { useScope } from "./scope";

const poll_ms = 150;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Repeats the request for as long as the server is still working on it. Throws an error that says why it failed. */
export async function ask<T>(url: string, options: RequestInit, onPending?: (pending: Pending) => void): Promise<T> {
  for (;;) {
    const response = await fetch(url, options).catch(() => {
      throw new Error("The server does not answer. Is `culprit serve` still running?");
    });
    const body = await response.json().catch(() => null);
    if (!response.ok || body === null) throw new Error(body?.error ?? `The server answered with ${response.status}.`);
    if (response.status !== 202) return body;
    onPending?.(body);
    await new Promise((resolve) => setTimeout(resolve, poll_ms));
  }
}

export interface Answer<T> {
  /** The last good one, which stays while the next is on its way or has failed. */
  value: T | null;
  pending: Pending | null;
  error: string | null;
}

/** Asks nothing if `route` is null. */
export function useAnswer<T>(route: string | null, parameters: Parameters): Answer<T> {
  const { process } = useScope();
  const url = route && `api/${route}${queryString({ process, ...parameters })}`;
  const [answer, setAnswer] = useState<Answer<T>>({ value: null, pending: null, error: null });
  // `useEffect` would hold the request back until the next frame.
  useLayoutEffect(() => {
    if (!url) return setAnswer({ value: null, pending: null, error: null });
    const controller = new AbortController();
    const update = (change: Partial<Answer<T>>): void => {
      if (!controller.signal.aborted)
        setAnswer((last) => ({ value: last.value, pending: null, error: null, ...change }));
    };
    update({ pending: { doing: "loading", share: null } });
    ask<T>(url, { signal: controller.signal }, (pending) => update({ pending })).then(
      (value) => update({ value }),
      (error) => update({ error: messageOf(error) }),
    );
    return () => controller.abort();
  }, [url]);
  return answer;
}
