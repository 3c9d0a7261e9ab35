import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Frames } from "../../page";
import { Name } from "../../parts/name";
import { useSearch } from "../../parts/search_box";
import { matcherOf } from "./filter";

function Frame({ text, is_own, is_match }: { text: string; is_own: boolean; is_match: boolean }): JSX.Element {
  const [, method = text, place] = /^(.*)(\([^()]*\))$/s.exec(text) ?? [];
  return (
    <li class={`${is_own ? "own" : ""} ${is_match ? "match" : ""}`}>
      <Name text={method} />
      <wbr />
      <span class="faint">{place}</span>
    </li>
  );
}

function Fold({ frames }: { frames: JSX.Element[] }): JSX.Element {
  const [is_open, setOpen] = useState(false);
  return (
    <>
      <li>
        <button class="fold" aria-expanded={is_open} onClick={() => setOpen(!is_open)}>
          {frames.length} library frames
        </button>
      </li>
      {is_open && frames}
    </>
  );
}

/** Runs of library frames are folded, but never the innermost frame or one that the search found. */
export function Stack({ stack, frames }: { stack: number[]; frames: Frames }): JSX.Element {
  const search = useSearch();
  const matches = matcherOf(search);
  // Without a frame of the application's, the top of the stack is all there is to go by.
  const always_shown = stack.some((frame) => frames.is_own[frame]) ? 1 : 3;
  const items: JSX.Element[] = [];
  let run: JSX.Element[] = [];
  const endRun = (): void => {
    items.push(...(run.length > 1 ? [<Fold frames={run} />] : run));
    run = [];
  };
  stack.forEach((frame, depth) => {
    const text = frames.texts[frame]!;
    const [is_own, is_match] = [frames.is_own[frame] === 1, search !== "" && matches(text)];
    const item = <Frame text={text} is_own={is_own} is_match={is_match} />;
    if (!is_own && !is_match && depth >= always_shown) return void run.push(item);
    endRun();
    items.push(item);
  });
  endRun();
  return <ol class="stack">{items}</ol>;
}
