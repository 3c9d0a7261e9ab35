import type { JSX } from "preact";

const paths = {
  verdict: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M8 .8v4M8 11.2v4M.8 8h4M11.2 8h4",
  timeline: "M1.5 9h3l2-6 3 10 2-6h3",
  threads: "M2 3.5h12M2 8h7M11.5 8H14M2 12.5h3M7.5 12.5H14",
  gc: "M13.5 8a5.5 5.5 0 1 1-1.8-4.1M12.2 1.2v3h-3",
  heap: "M2 2h12v12H2zM9 2v12M9 8.5h5",
  recording: "M2 2h12v4H2zM2 6v4h8V6M2 10v4h4.5v-4",
  query: "M2.5 4l4 4-4 4M8.5 12.5h5",
  evidence: "M3.5 1.5h6l3 3v10h-9zM6 8h4M6 11h4",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  check: "M3 8.5l3.3 3.3L13 4.5",
  chevron: "M6 3.5L10.5 8 6 12.5",
  arrow: "M2.5 8h11M9.5 4l4 4-4 4",
  back: "M13.5 8h-11M6.5 4l-4 4 4 4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5L14 14",
  theme: "M13.5 9.5A6 6 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
