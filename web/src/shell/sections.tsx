// The table of contents: which sections and views the evidence gives. The screen and the printout both follow it.

import type { JSX } from "preact";
import type { Heap, Page, Process, Threads } from "../page";
import type { IconName } from "../parts/icon";
import { FlameGraph } from "../parts/flame";
import { EvidenceView } from "../views/evidence";
import { CollectionsView } from "../views/gc";
import { ClassesView } from "../views/heap/classes";
import { ObjectView } from "../views/heap/object";
import { HeapDetails, HeapOverview, detailTables } from "../views/heap/overview";
import { HeapSearch } from "../views/heap/search";
import { DominatorTree } from "../views/heap/tree";
import { QueryView } from "../views/query";
import { RecordingView } from "../views/recording";
import { ThreadHistory } from "../views/threads/history";
import { ThreadsOverview } from "../views/threads/overview";
import { StackGroups } from "../views/threads/stacks";
import { WaitsView } from "../views/threads/waits";
import { TimelineView } from "../views/timeline/timeline";
import { VerdictView } from "../views/verdict/verdict";

export interface View {
  path: string;
  title: string;
  content: JSX.Element;
  /** It asks the server, for which printing cannot wait, so it is printed only alone. */
  is_live?: boolean;
}

export interface Section {
  key: IconName;
  title: string;
  /** Whether it is about one process, and not about all the evidence. */
  is_of_process: boolean;
  views: View[];
}

function present<T>(...items: (T | false | null | undefined)[]): T[] {
  return items.filter((item): item is T => !!item);
}

function single(key: IconName, title: string, is_of_process: boolean, content: JSX.Element): Section {
  return { key, title, is_of_process, views: [{ path: key, title, content }] };
}

function threadsSection(threads: Threads): Section {
  const views = present<View>(
    { path: "threads", title: "Overview", content: <ThreadsOverview threads={threads} /> },
    threads.groups.length > 0 && {
      path: "threads/stacks",
      title: "Stacks",
      content: <StackGroups threads={threads} />,
    },
    threads.flame.depths.length > 0 && {
      path: "threads/flame",
      title: "Flame graph",
      content: <FlameGraph flame={threads.flame} />,
    },
    threads.waits.edges.length > 0 && {
      path: "threads/waits",
      title: "Wait-for graph",
      content: <WaitsView threads={threads} />,
    },
    threads.groups.length > 0 && {
      path: "threads/history",
      title: "Across dumps",
      content: <ThreadHistory threads={threads} />,
    },
  );
  return { key: "threads", title: threads.noun === "thread" ? "Threads" : "Goroutines", is_of_process: true, views };
}

function heapSection(heap: Heap, is_explorer: boolean): Section {
  const views = present<View>(
    { path: "heap", title: "Overview", content: <HeapOverview heap={heap} /> },
    { path: "heap/classes", title: "Classes", content: <ClassesView heap={heap} /> },
    detailTables(heap).length > 0 && { path: "heap/details", title: "Details", content: <HeapDetails heap={heap} /> },
    is_explorer && { path: "heap/tree", title: "Dominator tree", content: <DominatorTree />, is_live: true },
    is_explorer && { path: "heap/object", title: "Object", content: <ObjectView />, is_live: true },
    is_explorer && { path: "heap/search", title: "Search", content: <HeapSearch />, is_live: true },
  );
  return { key: "heap", title: "Heap", is_of_process: true, views };
}

const querySection: Section = {
  key: "query",
  title: "Query",
  is_of_process: false,
  views: [{ path: "query", title: "Query", content: <QueryView />, is_live: true }],
};

export function sectionsOf(page: Page, process: Process | undefined): Section[] {
  return present<Section>(
    single("verdict", "Verdict", false, <VerdictView />),
    process?.timeline && single("timeline", "Timeline", true, <TimelineView timeline={process.timeline} />),
    process?.threads && threadsSection(process.threads),
    process?.gc && single("gc", "Garbage collection", true, <CollectionsView gc={process.gc} />),
    process?.heap && heapSection(process.heap, page.is_explorer),
    process?.recording && single("recording", "Recording", true, <RecordingView recording={process.recording} />),
    single("evidence", "Evidence", false, <EvidenceView />),
    page.is_explorer && querySection,
  );
}

/** A view that this process lacks gives way to the first of its section, or else to the verdict. */
export function findView(sections: Section[], path: string): [Section, View] {
  const section = sections.find(({ key }) => key === path.split("/")[0]) ?? sections[0]!;
  return [section, section.views.find((view) => view.path === path) ?? section.views[0]!];
}
