#include "tables/dataset.h"

#include "analysis/jfr/recording_facts.h"
#include "model/history.h"
#include "view/thread_selection.h"

namespace culprit {
namespace {

// FNV-1a, cut to the 53 bits that survive in any reader of JSON.
int64_t stable_hash_of(const Stack& stack) {
  uint64_t hash = 0xCBF29CE484222325U;
  const auto mix = [&](uint64_t part) { hash = (hash ^ part) * 0x100000001B3U; };
  for (const Frame* frame : stack.frames) {
    for (const std::string_view text : {frame->function.view(), frame->file.view()}) {
      for (const char c : text) mix(static_cast<uint8_t>(c));
      mix(0);
    }
    mix(frame->line.value_or(0));
  }
  return static_cast<int64_t>((hash ^ hash >> 53U) & ((uint64_t{1} << 53U) - 1));
}

std::vector<Symbol> paths_of(const Process& process) {
  std::vector<Symbol> paths;
  const auto add = [&](const auto& pieces) {
    for (const auto* piece : pieces) paths.push_back(piece->origin.path);
  };
  add(process.dumps);
  add(process.pin_traces);
  add(process.os_samples);
  add(process.gc_logs);
  add(process.vm_reports);
  add(process.profiles);
  for (const auto& copy : process.copies) paths.push_back(copy.first->origin.path);
  if (process.go_crash != nullptr) paths.push_back(process.go_crash->origin.path);
  if (process.watched != nullptr) paths.push_back(process.watched->origin.path);
  return paths;
}

template <class Entry>
bool is_in_order(const std::vector<Logged<Entry>>& entries) {
  return std::ranges::is_sorted(entries, {}, [](const Logged<Entry>& entry) { return entry->start_seconds; });
}

}  // namespace

Dataset::Dataset(const Report& report, const std::vector<const Facts*>& facts) {
  for (size_t process = 0; process < facts.size(); ++process) add_process(report.processes[process], *facts[process]);
  for (const Chain& chain : report.chains) {
    for (const ReportedFinding& link : chain) sources[link.process].findings.push_back(&link);
  }
  for (const ReportedGap& gap : report.gaps) sources[gap.process].gaps.push_back(&gap.gap);
  assign_files(report);
}

void Dataset::add_process(const ProcessReport& report, const Facts& facts) {
  ProcessSource& source = sources.emplace_back(ProcessSource{&report, &facts});
  source.dumps = snapshots_in_order(facts);
  for (const HeapFacts& heap : facts.memory().heap_dumps)
    source.heaps.push_back(&heaps.emplace_back(*heap.dump, heaps.size() + 1));
  // Without a thread dump, those of the heap dumps stand in.
  if (source.dumps.empty() && !source.heaps.empty() && facts.primary() != nullptr &&
      facts.primary()->traits().has_stacks) {
    for (const Snapshot& snapshot : facts.primary()->snapshots) source.dumps.push_back(&snapshot);
  }
  const RecordingFacts recordings(facts.process());
  source.recording_origin = recordings.start_time;
  HashMap<const RecordingPart*, const Recording*> owners;
  for (const VmReport* recorded : facts.memory().reports(EvidenceKind::jfr)) {
    for (const RecordingPart& part : recorded->recording->parts) owners[&part] = recorded->recording.get();
  }
  for (const RecordingPart* part : recordings.parts) source.parts.push_back({owners[part], part});
  const GcTimeline& log = facts.memory().timeline;
  source.is_log_in_order = is_in_order(log.events) && is_in_order(log.safepoints);
}

void Dataset::assign_files(const Report& report) {
  const size_t strays = sources.size();
  TextMap<size_t> owners;
  for (size_t process = 0; process < strays; ++process) {
    for (const Symbol path : paths_of(sources[process].facts->process())) {
      size_t& owner = owners.try_emplace(path.view(), process).first->second;
      if (owner != process) owner = strays;
    }
  }
  sources.emplace_back();
  for (const EvidenceEntry& entry : report.evidence)
    sources[owners.try_emplace(entry.path, strays).first->second].evidence.push_back(&entry);
}

std::optional<int64_t> Dataset::id_of(const Stack& stack) {
  if (stack.frames.empty()) return std::nullopt;
  const auto [entry, is_new] = stack_ids_.try_emplace(&stack);
  if (is_new) stacks_[entry->second = stable_hash_of(stack)] = &stack;
  return entry->second;
}

const Groups<int64_t, const Stack*>& Dataset::stacks_of(ProcessSource& source) {
  if (source.stacks) return *source.stacks;
  Groups<int64_t, const Stack*> found;
  const auto add = [&](const Stack& stack) {
    if (const auto id = id_of(stack)) found[*id] = &stack;
  };
  for (const Snapshot* snapshot : source.dumps) {
    for (const Thread& thread : snapshot->dump->threads) add(thread.stack());
  }
  for (const Profile* profile : source.facts->process().profiles) {
    for (const ProfileSample& sample : profile->samples) add(*sample.stack);
  }
  for (const PartSource& part : source.parts) {
    const std::unique_ptr<PartEvents> events = part.open(false);
    for (size_t event = 0; event < events->size(); ++event) add(*events->stack(event));
  }
  return source.stacks.emplace(std::move(found));
}

const Stack* Dataset::find_stack(int64_t id) {
  for (ProcessSource& source : sources) {
    if (stacks_.contains(id)) break;
    if (source.facts != nullptr) stacks_of(source);
  }
  const Stack* const* found = find_in(stacks_, id);
  return found != nullptr ? *found : nullptr;
}

}  // namespace culprit
