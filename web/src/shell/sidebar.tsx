import type { JSX } from "preact";
import { Icon } from "../parts/icon";
import { navigate } from "../route";
import { useScope } from "../scope";
import { isAlarm } from "../views/verdict/chain";
import type { Section } from "./sections";
import { Upload } from "./upload";

interface Props {
  sections: Section[];
  current: Section;
  path: string;
  onToggleTheme(): void;
}

export function Sidebar({ sections, current, path, onToggleTheme }: Props): JSX.Element {
  const { page, process, href, theme } = useScope();
  const alarms = page.chains.filter(isAlarm);
  return (
    <aside class="sidebar">
      <div class="brand">
        <span class="logo">
          <Icon name="verdict" />
        </span>
        <b>culprit</b>
        <span class="faint">{page.is_explorer ? "explorer" : "report"}</span>
      </div>
      <p class="subject">{page.subject}</p>
      {page.processes.length > 1 && (
        <select
          aria-label="Process"
          value={process}
          onChange={(event) => navigate(href(path, { process: event.currentTarget.value }))}
        >
          {page.processes.map(
            ({ label, has_details }, index) =>
              (has_details || index === process) && <option value={index}>{label}</option>,
          )}
        </select>
      )}
      <nav aria-label="Sections">
        {sections.map((section, index) => (
          <a
            key={section.key}
            href={href(section.key)}
            aria-current={section === current ? "page" : undefined}
            aria-keyshortcuts={String(index + 1)}
          >
            <Icon name={section.key} />
            {section.title}
            {section.key === "verdict" && alarms[0] && (
              <span class={`tally ${alarms[0][0]!.severity}`} aria-hidden="true">
                {alarms.length}
              </span>
            )}
          </a>
        ))}
      </nav>
      <div class="tools">
        {page.is_explorer && <Upload />}
        <button class="quiet" onClick={onToggleTheme}>
          <Icon name="theme" />
          <span>{theme === "dark" ? "Light theme" : "Dark theme"}</span>
        </button>
      </div>
      <footer>
        <p>
          <kbd>1</kbd>–<kbd>{sections.length}</kbd> sections <kbd>[</kbd> <kbd>]</kbd> views
        </p>
        <p>
          <kbd>/</kbd> search <kbd>t</kbd> theme
        </p>
        <p>Version {page.version}</p>
      </footer>
    </aside>
  );
}
