// Threads, goroutines and their stacks.
#include "base/wording.h"
#include "tables/definition.h"
#include "view/page/flame.h"

namespace culprit {
namespace {

struct DumpRow {
  const Snapshot* snapshot;
  size_t number;

  const ThreadDump* operator->() const { return snapshot->dump; }
};

bool dump_rows(Scan& scan, std::vector<DumpRow>& rows) {
  for (const Snapshot* snapshot : scan.source().dumps) rows.push_back({snapshot, rows.size() + 1});
  return false;
}

// Counted from 1 in its dump.
Value number_of(const Sighting* thread) {
  return thread != nullptr ? Value(thread->snapshot->dump->index_of(*thread->thread) + 1) : Value();
}

Value frame_value(const Frame* frame) { return frame != nullptr ? Value(frame->text()) : Value(); }

struct ThreadRow {
  const Sighting* seen;
  Dataset* data;
  uint32_t dump;
  bool is_deadlocked;

  const Thread* operator->() const { return seen->thread; }
  [[nodiscard]] const Goroutine& goroutine() const {
    static const Goroutine none;
    return seen->goroutine != nullptr ? *seen->goroutine : none;
  }
  [[nodiscard]] const WaitEdge& edge() const { return seen->snapshot->waits.edge_of(*seen); }
};

bool thread_rows(Scan& scan, std::vector<ThreadRow>& rows) {
  const std::vector<const Snapshot*>& dumps = scan.source().dumps;
  if (dumps.empty()) return false;
  const Snapshot& snapshot = *dumps[scan.part++];
  HashSet<const Sighting*> deadlocked;
  for (const WaitCycle& cycle : snapshot.waits.cycles()) {
    if (cycle.is_of_locks) deadlocked.insert(cycle.threads.begin(), cycle.threads.end());
  }
  for (const Sighting& seen : snapshot.sightings) {
    if (seen.thread->is_listed)
      rows.push_back({&seen, &scan.errand.data, static_cast<uint32_t>(scan.part), deadlocked.contains(&seen)});
  }
  return scan.part < dumps.size();
}

struct LockRow {
  const Sighting* seen;
  size_t dump;
  std::string_view relation;
  std::optional<LockId> lock;
  Symbol class_name;
  std::optional<uint32_t> depth;
};

bool lock_rows(Scan& scan, std::vector<LockRow>& rows) {
  constexpr auto relations = std::to_array<std::string_view>({"enters", "waits", "parks", "awaits class"});
  const std::vector<const Snapshot*>& dumps = scan.source().dumps;
  if (dumps.empty()) return false;
  for (const Sighting& seen : dumps[scan.part++]->sightings) {
    if (const std::optional<Wait>& wait = seen.thread->wait)
      rows.push_back({&seen, scan.part, relations.at(static_cast<size_t>(wait->kind)), wait->lock, wait->class_name});
    for (const HeldLock& held : seen.thread->held)
      rows.push_back({&seen, scan.part, "holds", held.lock, held.class_name, held.depth});
  }
  return scan.part < dumps.size();
}

struct FrameRow {
  const Frame* frame;
  int64_t stack;
  size_t depth;
  Activities* activities;

  const Frame* operator->() const { return frame; }
  [[nodiscard]] size_t identity() const { return absl::HashOf(stack, depth); }
};

bool frame_rows(Scan& scan, std::vector<FrameRow>& rows) {
  const auto add = [&](int64_t id, const Stack& stack) {
    for (size_t depth = 0; depth < stack.frames.size(); ++depth)
      rows.push_back({stack.frames[depth], id, depth, &scan.facts().activities()});
  };
  const Groups<int64_t, const Stack*>& stacks = scan.errand.data.stacks_of(scan.source());
  if (const auto wanted = scan.lookup.number("stack")) {
    const auto id = static_cast<int64_t>(std::clamp(*wanted, -1.0, 1e18));
    if (const Stack* const* stack = stacks.find(id)) add(id, **stack);
    return false;
  }
  auto next = stacks.begin() + static_cast<std::ptrdiff_t>(scan.position);
  for (; next != stacks.end() && rows.size() < block_rows; ++next, ++scan.position) add(next->first, *next->second);
  return next != stacks.end();
}

struct ProfileRow {
  const Profile* profile;
  const ProfileSample* sample;
  Dataset* data;
};

bool profile_rows(Scan& scan, std::vector<ProfileRow>& rows) {
  for (const Profile* profile : scan.facts().process().profiles) {
    for (const ProfileSample& sample : profile->samples) rows.push_back({profile, &sample, &scan.errand.data});
  }
  return false;
}

struct TaskRow {
  const OsSample* sample;
  const Task* task;
  size_t number;
};

bool task_rows(Scan& scan, std::vector<TaskRow>& rows) {
  size_t number = 0;
  for (const OsSample* sample : scan.facts().process().os_samples) {
    number += sample->tasks.empty() ? 0 : 1;
    for (const Task& task : sample->tasks) rows.push_back({sample, &task, number});
  }
  return false;
}

void add_threads_table(Tables& tables) {
  using enum ColumnType;
  TableOf<ThreadRow>::add(
      tables, {"threads", "One thread or goroutine in one dump.", 1e4}, thread_rows,
      {{"dump", integer, "see `dumps`", [](auto& row) -> Value { return row.dump; }},
       {"thread", integer, "its place in the dump, from 1", [](auto& row) { return number_of(row.seen); }},
       {"id", integer, "the runtime's own, the same in every dump", [](auto& row) -> Value { return row->id; }},
       {"native_id", integer, "the operating system's", [](auto& row) -> Value { return row->native_id; }},
       {"name", text, "of a goroutine, the function that it runs", [](auto& row) -> Value { return row->name; }},
       {"family", text, "the name without its numbers", [](auto& row) -> Value { return row.seen->family; }},
       {"state", text, "such as `BLOCKED`, or `chan receive`",
        [](auto& row) -> Value {
          return row.seen->goroutine != nullptr ? name_of(row.goroutine().wait) : name_of(row->state);
        }},
       {"activity", text, "what it is really doing", [](auto& row) -> Value { return describe(row.seen->doing()); }},
       {"is_idle", boolean, "it waits for work", [](auto& row) -> Value { return row.seen->activity->is_at_rest(); }},
       {"is_virtual", boolean, "a virtual thread", [](auto& row) -> Value { return row->is_virtual; }},
       {"is_daemon", boolean, "the dump calls it a daemon", [](auto& row) -> Value { return row->is_daemon; }},
       {"is_deadlocked", boolean, "on a cycle of owned locks", [](auto& row) -> Value { return row.is_deadlocked; }},
       {"waits_for", integer, "the `thread` that holds it up", [](auto& row) { return number_of(row.edge().holder); }},
       {"is_inferred", boolean, "the dump does not state that holder",
        [](auto& row) { return row.edge().holder != nullptr ? Value(!row.edge().is_certain()) : Value(); }},
       {"cpu_seconds", real, "since it started", [](auto& row) { return seconds_value(row->cpu_seconds); }},
       {"cpu_share", real, "of one core, of late", [](auto& row) -> Value { return row.seen->cpu_share(); }},
       {"age_seconds", real, "since it started", [](auto& row) { return seconds_value(row->age_seconds); }},
       {"unmoved_seconds", real, "without a sign of progress",
        [](auto& row) { return seconds_value(row.seen->stall().seconds); }},
       {"site", text, "the application's nearest frame, else a library's",
        [](auto& row) { return frame_value(row.seen->site()); }},
       {"stack", integer, "see `frames`", [](auto& row) -> Value { return row.data->id_of(row->stack()); }},
       {"created_by", text, "a goroutine's `go` statement",
        [](auto& row) { return frame_value(row.goroutine().created_by); }},
       {"parent_id", integer, "the goroutine that ran it",
        [](auto& row) { return null_if_zero(row.goroutine().parent_id); }},
       {"labels", text, "a goroutine's profiler labels", [](auto& row) -> Value { return row.goroutine().labels; }},
       {"line", integer, "in the dump's file", [](auto& row) { return null_if_zero(row->line); }}});
}

}  // namespace

void add_thread_tables(Tables& tables) {
  using enum ColumnType;
  TableOf<DumpRow>::add(
      tables, {"dumps", "A dump of threads or goroutines. Without any, the threads in heap dumps stand in.", 10},
      dump_rows,
      {{"dump", integer, "from 1 in each process, in time order", [](auto& row) -> Value { return row.number; }},
       {"time", timestamp, "when it was taken", [](auto& row) -> Value { return row.snapshot->time; }},
       {"is_utc", boolean, "else `time` is the host's local time",
        [](auto& row) { return row.snapshot->time ? Value(row.snapshot->time->is_utc) : Value(); }},
       {"uptime_seconds", real, "the age of the process",
        [](auto& row) { return seconds_value(row.snapshot->uptime_seconds); }},
       {"tool", text, "what wrote it", [](auto& row) -> Value { return row->traits.tool; }},
       {"threads", integer, "how many it lists", [](auto& row) -> Value { return row->listed_threads(); }},
       {"deadlocked", integer, "threads on cycles of owned locks, also those that only its deadlock report names",
        [](auto& row) -> Value { return row.snapshot->waits.deadlocked(); }},
       {"is_whole", boolean, "it is not cut short", [](auto& row) -> Value { return row->is_whole; }},
       {"path", text, "the file", [](auto& row) -> Value { return row->origin.path; }},
       {"line", integer, "where it starts", [](auto& row) { return null_if_zero(row->line); }}});
  add_threads_table(tables);
  TableOf<LockRow>::add(
      tables, {"locks", "A lock that a JVM thread holds or waits for, as its dump states it.", 1e4}, lock_rows,
      {{"dump", integer, "see `dumps`", [](auto& row) -> Value { return row.dump; }},
       {"thread", integer, "see `threads`", [](auto& row) { return number_of(row.seen); }},
       {"thread_name", text, "that thread's name", [](auto& row) -> Value { return row.seen->thread->name; }},
       {"relation", text, "`holds`, `enters` (`synchronized`), `waits` (`Object.wait`), `parks` or `awaits class`",
        [](auto& row) -> Value { return row.relation; }},
       {"lock", address, "its address or hash, good within the dump",
        [](auto& row) { return row.lock ? address_value(static_cast<uint64_t>(*row.lock)) : Value(); }},
       {"class", text, "of the lock", [](auto& row) -> Value { return row.class_name; }},
       {"depth", integer, "of the frame that took a monitor", [](auto& row) -> Value { return row.depth; }}});
  TableOf<FrameRow>::add(
      tables, {"frames", "A frame of each distinct stack in the dumps, profiles and recordings of a process.", 1e5},
      frame_rows,
      {{"stack", integer, "a hash of the frames, the same in every process",
        [](auto& row) -> Value { return row.stack; }, Role::key},
       {"depth", integer, "0 is the innermost", [](auto& row) -> Value { return row.depth; }},
       {"function", text, "`com.shop.Ledger.debit`", [](auto& row) -> Value { return row->function; }},
       {"class", text, "in Go, the receiver or else the package",
        [](auto& row) { return null_if_empty(row->class_name()); }},
       {"method", text, "`debit`", [](auto& row) -> Value { return row->method(); }},
       {"file", text, "the source file", [](auto& row) -> Value { return row->file; }},
       {"line", integer, "in that file", [](auto& row) -> Value { return row->line; }},
       {"is_application", boolean, "not of the runtime or a known library",
        [](auto& row) -> Value { return is_own_frame(*row.frame, *row.activities); }}});
  TableOf<ProfileRow>::add(
      tables, {"profiles", "A stack in a Go profile. Those of all goroutines are in `threads`.", 1e3}, profile_rows,
      {{"kind", text, "`heap`, `mutex`, `block`, `contention` or `goroutineleak`",
        [](auto& row) -> Value { return name_of(row.profile->kind); }},
       {"time", timestamp, "when it was taken", [](auto& row) -> Value { return row.profile->time; }},
       {"stack", integer, "see `frames`", [](auto& row) -> Value { return row.data->id_of(*row.sample->stack); }},
       {"count", real, "objects in use, waits or goroutines", [](auto& row) -> Value { return row.sample->count; }},
       {"amount", real, "bytes in use, or seconds waited", [](auto& row) -> Value { return row.sample->amount; }},
       {"path", text, "the file", [](auto& row) -> Value { return row.profile->origin.path; }}});
  TableOf<TaskRow>::add(
      tables, {"os_threads", "A thread as `top`, `ps` or /proc showed it.", 1e4}, task_rows,
      {{"sample", integer, "from 1 in each process", [](auto& row) -> Value { return row.number; }},
       {"time", timestamp, "of the sample", [](auto& row) -> Value { return row.sample->time; }},
       {"native_id", integer, "as in `threads`", [](auto& row) -> Value { return row.task->id; }},
       {"name", text, "its first 15 bytes", [](auto& row) -> Value { return row.task->name; }},
       {"is_runnable", boolean, "running, or ready to", [](auto& row) -> Value { return row.task->is_runnable; }},
       {"cpu_seconds", real, "since it started", [](auto& row) { return seconds_value(row.task->cpu_seconds); }},
       {"cpu_share", real, "of one core", [](auto& row) -> Value { return row.task->cpu_share; }},
       {"path", text, "the file", [](auto& row) -> Value { return row.sample->origin.path; }},
       {"line", integer, "in that file", [](auto& row) { return null_if_zero(row.task->line); }}});
}

}  // namespace culprit
