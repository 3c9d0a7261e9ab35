// What the verdict says of many instances together.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { capitalised, formatCount } from "../../format";
import type { Finding } from "../../page";
import { Card } from "../../parts/card";
import { Sentence } from "../../parts/sentence";
import { useLimit } from "../../parts/use_limit";
import { useScope } from "../../scope";

const most_named = 6;

function Instances({ instances }: { instances: number[] }): JSX.Element {
  const { page, href } = useScope();
  const [shows_all, setShowsAll] = useState(false);
  const shown = shows_all ? instances : instances.slice(0, most_named);
  return (
    <span class="instances">
      {shown.map((process) => {
        const { name, has_details, threads } = page.processes[process]!;
        return <a href={has_details ? href(threads ? "threads" : "gc", { process }) : undefined}>{name}</a>;
      })}
      {shown.length < instances.length && (
        <button class="quiet" onClick={() => setShowsAll(true)}>
          and {formatCount(instances.length - shown.length)} more
        </button>
      )}
    </span>
  );
}

export function Spread({ finding }: { finding: Finding }): JSX.Element | null {
  if (!finding.spread) return null;
  return (
    <p class="spread">
      <b>{finding.spread}</b>
      <Instances instances={finding.instances} />
    </p>
  );
}

export function Differences(): JSX.Element | null {
  const { page } = useScope();
  const [shown, more] = useLimit(page.differences, 10);
  if (shown.length === 0) return null;
  return (
    <Card title="Unlike their peers">
      {shown.map(({ instances, text }) => (
        <p class="spread">
          <Instances instances={instances} />
          <span>
            <Sentence text={capitalised(text)} />
          </span>
        </p>
      ))}
      {more}
    </Card>
  );
}
