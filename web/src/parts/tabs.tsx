import type { JSX } from "preact";

export interface Tab {
  title: string;
  href: string;
  is_current: boolean;
}

/** `tabs` lead to the views of a section, and `segments` choose within a view. */
export function Tabs({ label, tabs, look }: { label: string; tabs: Tab[]; look: "tabs" | "segments" }): JSX.Element {
  return (
    <nav class={look} aria-label={label}>
      {tabs.map(({ title, href, is_current }) => (
        <a href={href} aria-current={is_current ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}
