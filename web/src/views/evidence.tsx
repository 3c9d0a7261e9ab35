import type { JSX } from "preact";
import { counted } from "../format";
import type { Evidence } from "../page";
import { Card } from "../parts/card";
import { Sentence } from "../parts/sentence";
import { useLimit } from "../parts/use_limit";
import { useScope } from "../scope";
import { Gaps } from "./gaps";
import { Checked } from "./verdict/verdict";

const worst_first: Evidence["status"][] = ["unreadable", "partial", "complete", "ignored"];

export function EvidenceView(): JSX.Element {
  const { page, is_printing } = useScope();
  const sorted = worst_first.flatMap((status) => page.evidence.filter((entry) => entry.status === status));
  const [shown, more] = useLimit(sorted, 100);
  return (
    <>
      <Card title="Files" aside={counted(new Set(sorted.map(({ path }) => path)).size, "file")}>
        <div class="scroller">
          <table aria-label="Files">
            <thead>
              <tr>
                <th>File</th>
                <th>Kind</th>
                <th>Status</th>
                <th>Holds</th>
              </tr>
            </thead>
            {shown.map(({ path, kind, status, summary, problems }) => (
              <tbody>
                <tr>
                  <td class="name">{path}</td>
                  <td class="words">{kind}</td>
                  <td>
                    <span class={`badge ${status}`}>{status}</span>
                  </td>
                  <td class="words">
                    <Sentence text={summary} />
                    {problems.map((problem) => (
                      <p class={status === "ignored" ? "faint" : "problem"}>
                        <Sentence text={problem} />
                      </p>
                    ))}
                  </td>
                </tr>
              </tbody>
            ))}
          </table>
        </div>
        {more}
      </Card>
      <Gaps />
      {!is_printing && <Checked checked={page.checked} />}
    </>
  );
}
