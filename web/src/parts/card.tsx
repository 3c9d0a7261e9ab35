import type { ComponentChildren, JSX } from "preact";

interface Props {
  title: ComponentChildren;
  /** Beside the title: a count, a legend or controls. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: Props): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}
