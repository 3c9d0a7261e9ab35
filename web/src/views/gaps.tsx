import type { JSX } from "preact";
import { Card } from "../parts/card";
import { CopyButton } from "../parts/copy_button";
import { Sentence } from "../parts/sentence";
import { useScope } from "../scope";

export function Gaps(): JSX.Element | null {
  const { page } = useScope();
  if (page.gaps.length === 0) return null;
  return (
    <Card title="What the evidence cannot show">
      {page.gaps.map(({ process, question, command }) => (
        <div class="gap">
          <p>
            <Sentence text={question} />
            {page.processes.length > 1 && <span class="faint"> {page.processes[process]?.label}</span>}
          </p>
          {command && (
            <div class="command">
              <pre>{command}</pre>
              <CopyButton text={command} what="the command" />
            </div>
          )}
        </div>
      ))}
    </Card>
  );
}
