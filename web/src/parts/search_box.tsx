import type { JSX } from "preact";
import { useScope } from "../scope";
import { Icon } from "./icon";

/** What the view's search box holds, in lower case. */
export function useSearch(): string {
  return (useScope().parameters.q ?? "").trim().toLowerCase();
}

/** Filters as one types. */
export function SearchBox({ label }: { label: string }): JSX.Element {
  const { parameters, adjust } = useScope();
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={parameters.q ?? ""}
        onInput={(event) => adjust({ q: event.currentTarget.value })}
      />
      <kbd aria-hidden="true">/</kbd>
    </label>
  );
}
