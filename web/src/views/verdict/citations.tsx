import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { capitalised } from "../../format";
import type { Citation } from "../../page";
import { CopyButton } from "../../parts/copy_button";
import { Icon } from "../../parts/icon";
import { Name } from "../../parts/name";
import { Sentence } from "../../parts/sentence";
import { useLimit } from "../../parts/use_limit";
import { useScope } from "../../scope";

function Excerpt({ citation }: { citation: Citation }): JSX.Element {
  const ref = useRef<HTMLDivElement>(null);
  const lines = citation.excerpt.length > 0 ? citation.excerpt : [{ line: null, text: citation.text, is_cited: true }];
  useLayoutEffect(() => {
    const box = ref.current!;
    box.scrollTop = (box.querySelector<HTMLElement>(".cited")?.offsetTop ?? 0) - box.clientHeight / 2;
  }, []);
  return (
    <div class="excerpt">
      <CopyButton text={lines.map(({ text }) => text).join("\n")} what="the evidence" />
      <div class="lines" ref={ref}>
        {lines.map(({ line, text, is_cited }) => (
          <div class={is_cited ? "cited" : ""}>
            <span class="line">{line}</span>
            <span>{text}</span>
          </div>
        ))}
      </div>
    </div>
  );
}

function Quote({ citation }: { citation: Citation }): JSX.Element {
  const [is_open, setOpen] = useState(false);
  return (
    <li>
      <button class="citation" aria-expanded={is_open} onClick={() => setOpen(!is_open)}>
        <Icon name="chevron" />
        <span class="label">
          <Sentence text={capitalised(citation.label)} />
        </span>
        <span class="quote">
          <Name text={citation.text.trim()} />
        </span>
        <span class="location">
          <bdi>{citation.location}</bdi>
        </span>
      </button>
      {is_open && <Excerpt citation={citation} />}
    </li>
  );
}

export function Citations({ citations }: { citations: Citation[] }): JSX.Element | null {
  const [shown, more] = useLimit(citations, useScope().is_printing ? Infinity : 6);
  if (citations.length === 0) return null;
  return (
    <div class="citations">
      <ul aria-label="Evidence">
        {shown.map((citation) => (
          <Quote citation={citation} />
        ))}
      </ul>
      {more}
    </div>
  );
}
