import type { JSX } from "preact";
import { capitalised, counted } from "../../format";
import type { Page } from "../../page";
import { Card } from "../../parts/card";
import { Icon } from "../../parts/icon";
import { Sentence } from "../../parts/sentence";
import { useLimit } from "../../parts/use_limit";
import { useScope } from "../../scope";
import { Gaps } from "../gaps";
import { Chain, isAlarm, Remark } from "./chain";
import { Differences } from "./fleet";
import { Glance } from "./glance";

function AllClear({ text }: { text: string }): JSX.Element {
  return (
    <section class="card all-clear">
      <Icon name="check" />
      <div>
        <h2>All clear</h2>
        <p>
          <Sentence text={capitalised(text)} />
        </p>
      </div>
    </section>
  );
}

export function Checked({ checked }: Pick<Page, "checked">): JSX.Element | null {
  if (checked.length === 0) return null;
  return (
    <Card title="What was checked" aside={counted(checked.length, "rule")}>
      <dl class="checked">
        {checked.map(({ rule, summary }) => (
          <div>
            <dt>{rule}</dt>
            <dd>
              <Sentence text={summary} />
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Damage(): JSX.Element | null {
  const { page, href } = useScope();
  const damaged = page.evidence.filter(({ status }) => status === "partial" || status === "unreadable");
  if (damaged.length === 0) return null;
  return (
    <p class="notice">
      {counted(new Set(damaged.map(({ path }) => path)).size, "file")} could not be read in full.{" "}
      <a href={href("evidence")}>See why</a>
    </p>
  );
}

export function VerdictView(): JSX.Element {
  const { page, parameters, is_printing } = useScope();
  const all_alarms = page.chains.filter(isAlarm);
  const [alarms, more] = useLimit(all_alarms, is_printing || parameters.finding ? Infinity : 10);
  const remarks = page.chains.filter((chain) => !isAlarm(chain)).flat();
  return (
    <div class="verdict">
      <div class="view">
        {page.all_clear !== null && <AllClear text={page.all_clear} />}

        {alarms.map((chain, index) => (
          <Chain chain={chain} is_first={index === 0} />
        ))}
        {more}
        <Differences />
        <Damage />
        {remarks.length > 0 && (
          <Card title="Remarks">
            {remarks.map((finding) => (
              <Remark finding={finding} />
            ))}
          </Card>
        )}
        {!is_printing && <Gaps />}
        {page.all_clear !== null && <Checked checked={page.checked} />}
      </div>
      {!is_printing && <Glance />}
    </div>
  );
}
