import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { capitalised } from "../../format";
import type { Finding } from "../../page";
import { CopyButton } from "../../parts/copy_button";
import { Icon } from "../../parts/icon";
import { Name } from "../../parts/name";
import { Sentence } from "../../parts/sentence";
import { useScope } from "../../scope";
import { useStacksLink } from "../threads/filter";
import { Citations } from "./citations";
import { Spread } from "./fleet";

export function isAlarm(chain: Finding[]): boolean {
  return chain.some(({ severity }) => severity !== "info");
}

/** For a chat or a ticket. */
function chainAsText(chain: Finding[]): string {
  const lines = chain.flatMap((finding) => [
    `${finding.caused_by ? "effect" : "cause"}[${finding.rule}]: ${finding.title}${finding.spread && ` (${finding.spread})`}`,
    `  (${finding.severity}, ${finding.confidence} confidence) ${finding.explanation}`,
    ...finding.citations.map(({ location, text, label }) => `  ${location}  ${text.trim()}  ${label}`),
    ...finding.effects.map((effect) => `  so: ${effect}`),
    ...finding.notes.map((note) => `  note: ${note}`),
    ...(finding.remedy ? [`  help: ${finding.remedy}`] : []),
  ]);
  return lines.join("\n");
}

/** Brings the element into sight when the URL names its finding. */
function useTarget<T extends HTMLElement>(finding: Finding): [RefObject<T>, boolean] {
  const { parameters, is_printing } = useScope();
  const ref = useRef<T>(null);
  const is_target = parameters.finding === finding.id && !is_printing;
  useLayoutEffect(() => {
    if (!is_target) return;
    ref.current!.scrollIntoView();
    ref.current!.focus({ preventScroll: true });
  }, [is_target]);
  return [ref, is_target];
}

function Account({ finding }: { finding: Finding }): JSX.Element {
  return (
    <>
      <Spread finding={finding} />
      <p class="explanation">
        <Sentence text={finding.explanation} />
      </p>
      {finding.effects.map((effect) => (
        <p class="consequence">
          <b>So</b>
          <span>
            <Sentence text={effect} />
          </span>
        </p>
      ))}
      {finding.notes.map((note) => (
        <p class="consequence note">
          <b>Note</b>
          <span>
            <Sentence text={note} />
          </span>
        </p>
      ))}
    </>
  );
}

function Support({ finding }: { finding: Finding }): JSX.Element {
  return (
    <>
      {finding.remedy && (
        <div class="remedy">
          <div>
            <h4>What to do</h4>
            <p>
              <Sentence text={finding.remedy} />
            </p>
          </div>
          <CopyButton text={finding.remedy} what="the remedy" />
        </div>
      )}
      <Citations citations={finding.citations} />
      <Culprits finding={finding} />
    </>
  );
}

function Culprits({ finding }: { finding: Finding }): JSX.Element | null {
  const linkOf = useStacksLink(finding.process);
  if (finding.culprits.length === 0) return null;
  return (
    <dl class="culprits" aria-label="Culprits">
      {finding.culprits.map(({ kind, name }) => (
        <div>
          <dt>{kind}</dt>
          <dd>
            <a href={kind === "frame" || kind === "thread" ? linkOf(name) : undefined}>
              <Name text={name} />
            </a>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Step({ finding, chain }: { finding: Finding; chain: Finding[] }): JSX.Element {
  const { is_printing } = useScope();
  const [ref, is_target] = useTarget<HTMLLIElement>(finding);
  const cause = chain.findIndex(({ id }) => id === finding.caused_by);
  return (
    <li class={`step ${cause < 0 ? "root" : ""}`} ref={ref} tabIndex={-1}>
      <span class="number">{chain.indexOf(finding) + 1}</span>
      <p class="role">
        <b>{cause < 0 ? "Root cause" : `Effect of ${cause + 1}`}</b>
        {chain.length > 1 && <span>{finding.rule}</span>}
        <span>{finding.confidence} confidence</span>
      </p>
      <h3>
        <Sentence text={capitalised(finding.title)} />
      </h3>
      <Account finding={finding} />
      {/* Folded, so that the whole chain fits the first screen. */}
      {cause < 0 ? (
        <Support finding={finding} />
      ) : (
        <details class="support" open={is_target || is_printing}>
          <summary>
            <Icon name="chevron" />
            Remedy and evidence
          </summary>
          <Support finding={finding} />
        </details>
      )}
    </li>
  );
}

export function Chain({ chain, is_first }: { chain: Finding[]; is_first: boolean }): JSX.Element {
  const { page, hrefWith } = useScope();
  const root = chain[0]!;
  return (
    <article class={`card chain ${root.severity} ${is_first ? "first" : ""}`}>
      <header>
        <h2 class={`badge ${root.severity}`}>{root.severity}</h2>
        <nav class="flow" aria-label="From cause to symptom">
          {chain.map((finding, index) => (
            <>
              {index > 0 && (finding.caused_by === chain[index - 1]!.id ? <Icon name="arrow" /> : <Icon name="plus" />)}
              <a href={hrefWith({ finding: finding.id })}>{finding.rule}</a>
            </>
          ))}
        </nav>
        <div class="aside">
          {page.processes.length > 1 && <span>{page.processes[root.process]?.name}</span>}
          <CopyButton text={chainAsText(chain)} what="this verdict" />
        </div>
      </header>
      <ol>
        {chain.map((finding) => (
          <Step finding={finding} chain={chain} />
        ))}
      </ol>
    </article>
  );
}

export function Remark({ finding }: { finding: Finding }): JSX.Element {
  const { page, is_printing } = useScope();
  const [ref, is_target] = useTarget<HTMLDetailsElement>(finding);
  return (
    <details class="remark" ref={ref} tabIndex={-1} open={is_target || is_printing}>
      <summary>
        <Icon name="chevron" />
        <span>
          {page.processes.length > 1 && `${finding.spread || page.processes[finding.process]?.label}: `}
          <Sentence text={capitalised(finding.title)} />
        </span>
        <span class="faint">{finding.rule}</span>
      </summary>
      <Account finding={finding} />
      <Support finding={finding} />
    </details>
  );
}
