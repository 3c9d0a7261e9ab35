// What the binary gives the page. All analysis and wording is done there; src/render/page_json.cpp writes this.
// Every string may come from evidence. In a sentence, names stand between backticks.

export interface Page {
  version: string;
  /** The folder or file that the evidence came from. */
  subject: string;
  /** Whether the routes at the end of this file answer. */
  is_explorer: boolean;
  /** A sentence, if nothing is above `info`. */
  all_clear: string | null;
  checked: { rule: string; summary: string }[];
  /** Ranked. Each starts with its root cause. */
  chains: Finding[][];
  /** Of three processes or more, how many have an alarm. Each cause is then listed once. */
  fleet: string | null;
  /** How some instances, as indexes into `processes`, are unlike their peers. */
  differences: { instances: number[]; text: string }[];
  gaps: { process: number; question: string; command: string }[];
  evidence: Evidence[];
  processes: Process[];
}

export interface Finding {
  id: string;
  caused_by: string | null;
  /** An index into `Page.processes`. */
  process: number;
  rule: string;
  severity: "critical" | "warning" | "info";
  confidence: "high" | "medium" | "low";
  title: string;
  /** In a fleet: `31 of 200 instances, since 14:02`, and those instances. Otherwise both are empty. */
  spread: string;
  instances: number[];
  explanation: string;
  effects: string[];
  notes: string[];
  remedy: string;
  culprits: { kind: string; name: string }[];
  citations: Citation[];
}

export interface Citation {
  /** `threads-2.txt:412` */
  location: string;
  text: string;
  label: string;
  /** What stands around it: the whole thread, or the neighbouring collections. It may be empty. */
  excerpt: { line: number | null; text: string; is_cited: boolean }[];
}

export interface Evidence {
  path: string;
  kind: string;
  status: "complete" | "partial" | "unreadable" | "ignored";
  problems: string[];
  summary: string;
}

/** A section without evidence is null. */
export interface Process {
  id: string;
  label: string;
  /** In a fleet, its bundle. */
  name: string;
  synopsis: string;
  /** Of many bundles only a few keep their sections. */
  has_details: boolean;
  timeline: Timeline | null;
  threads: Threads | null;
  gc: Collections | null;
  heap: Heap | null;
  recording: Recording | null;
}

export type Unit =
  | "words"
  | "name"
  | "count"
  | "number"
  | "change"
  | "seconds"
  | "uptime"
  | "share"
  | "per_second"
  | "bytes"
  | "bytes_per_second"
  | "lines";

/** The text to show and, for a figure, its value. A `lines` cell has line breaks, and belongs below its row. */
export type Cell = [text: string, value?: number] | null;

export interface Table {
  key: string;
  title: string;
  /** A record has one row, and each column is a key figure. */
  layout: "rows" | "record";
  /** In the explorer, a column with the key `address` leads to that object. */
  columns: { key: string; title: string; unit: Unit }[];
  rows: Cell[][];
  omitted_rows: number;
}

export interface Timeline {
  /** What `x` counts: seconds, or the numbers of dumps or collections where nothing has a time. */
  axis: "seconds" | "ordinal";
  /** The wall clock at `x` = 0, in seconds since 1970, to be shown as UTC. Without it, `x` is uptime. */
  epoch: number | null;
  from: number;
  to: number;
  lanes: Lane[];
  markers: { x: number; label: string; finding: string | null }[];
}

export interface Lane {
  key: string;
  title: string;
  unit: Unit;
  /** Each has its own `x`, in ascending order, and at most a few thousand points. */
  series: { name: string; style: "line" | "spikes"; x: number[]; y: number[] }[];
}

/** Frames are shared by index. `is_own` marks the application's. */
export interface Frames {
  texts: string[];
  is_own: (0 | 1)[];
}

/** A tree in preorder, from the outermost frame in. Each value includes those of the children. */
export interface Flame {
  key: string;
  title: string;
  unit: Unit;
  total: number;
  frames: Frames;
  depths: number[];
  frame_indexes: number[];
  values: number[];
}

export type Tone = "running" | "idle" | "waiting" | "io" | "blocked" | "deadlocked";

export interface Threads {
  noun: "thread" | "goroutine";
  /** In time order. */
  dumps: { label: string; path: string }[];
  activities: { text: string; tone: Tone }[];
  frames: Frames;
  /** Indexes into `frames`, innermost first. */
  stacks: number[][];
  /** Threads with one stack and history, largest group first. */
  groups: ThreadGroup[];
  omitted_threads: number;
  flame: Flame;
  waits: WaitGraph;
  /** `states`, `families`, `dumps`, and where they have rows `locks`, `cpu`, `os-threads` and `profiles`. */
  tables: Table[];
}

export interface ThreadGroup {
  count: number;
  /** `http-exec-*` */
  pattern: string;
  /** Those of its threads; fewer than `count` in a very large dump. */
  names: string[];
  /** As last seen. */
  stack: number;
  /** An index into `activities` for each of `dumps`, or -1 where these threads were not there. */
  history: number[];
}

/** Alike waiters are one node. An edge leads from a waiter to the one that it waits for. */
export interface WaitGraph {
  nodes: { label: string; detail: string; tone: Tone; count: number }[];
  edges: { from: number; to: number; label: string; is_inferred: boolean; is_on_cycle: boolean }[];
  omitted_nodes: number;
}

export interface Collections {
  /** Pauses by length, shortest first. */
  distribution: { label: string; count: number; total: string }[];
  /** `summary`, and where they have rows `causes`, `pauses`, `safepoints` and `classes`. */
  tables: Table[];
}

/** An object with what it alone keeps alive, or many small ones of one class, which have no address. */
export interface HeapNode {
  name: string;
  /** The field that leads to it, or the number of objects. */
  detail: string;
  address: string | null;
  bytes: number;
  size: string;
  /** Their bytes add up to less than its own. */
  children: HeapNode[];
}

export interface Heap {
  treemap: HeapNode;
  /** From a root down to each place where memory accumulates. */
  suspects: {
    title: string;
    size: string;
    share: number;
    steps: { link: string; object: string; address: string; size: string }[];
  }[];
  /** Among them `histogram`, which has the growth since the first dump if there are two. */
  tables: Table[];
}

export interface Recording {
  /** Where they have events: `cpu`, `allocation`, `locks`, `pinning` and `thread-starts`. */
  flames: Flame[];
  tables: Table[];
}

// The explorer's routes, relative to the page. Each takes `process`, an index into `Page.processes`.
//
// An answer is 200 with one of the types below, 202 with `Pending` (ask again, with the same URL), or an error with
// `{ error: string }`.
//
//   GET  api/timeline?from=&to=                    Timeline    in full detail, for that range of `x`
//   GET  api/heap/children?object=&offset=         Children    in the dominator tree; without `object`, of its root
//   GET  api/heap/object?object=&offset=           Tables      the object, its fields and its elements; shows contents
//   GET  api/heap/referrers?object=&offset=        Tables
//   GET  api/heap/path?object=&weak=1              Tables      from a root
//   GET  api/heap/classes?pattern=                 Tables      a regular expression
//   GET  api/heap/instances?class=&offset=         Tables      the largest first
//   GET  api/heap/strings?text=                    Tables      those that hold this text
//   GET  api/recording?from=&to=&thread=&events=   Recording   times as `culprit jfr` takes them, such as `90s`; the others
//                                                              are regular expressions; with `events`, it lists those
//   GET  api/query?sql=&offset=                    QueryAnswer over all processes
//   GET  api/schema                                Schema
//   POST api/stop                                  {}          stops any query
//   POST api/upload?name=&size=&offset=            {}          the next piece of a file, of at most 8 MiB; 0 starts it
//   POST api/load                                  {}          adds the uploaded files; then load the page again
//
// `object` is an address, or a static field such as `com.example.Baskets.OPEN`. A page of rows has 100.

export interface Pending {
  doing: string;
  share: number | null;
}

export interface Tables {
  tables: Table[];
}

export interface Children {
  nodes: { name: string; detail: string; address: string; size: string; share: number; has_children: boolean }[];
  total: number;
}

export interface QueryAnswer {
  columns: string[];
  rows: ({ text: string; is_figure: boolean } | null)[][];
  has_more: boolean;
}

export interface Schema {
  tables: { usage: string; description: string; columns: { name: string; type: string; description: string }[] }[];
  functions: { usage: string; description: string }[];
}
