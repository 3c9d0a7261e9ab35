#include "analysis/jfr/busy_threads.h"

namespace culprit {

BusyThreads::BusyThreads(const RecordingFacts& recording) : processors_(recording.processors.value_or(0)) {
  for (const RecordingPart* part : recording.parts) {
    for (const ThreadEvent& sample : part->samples) {
      if (sample.thread.id != 0 && !sample.stack->frames.empty()) samples[sample.thread.id].push_back(&sample);
    }
  }
  for (auto& entry : samples) {
    if (!std::ranges::is_sorted(entry.second, {}, &ThreadEvent::time))
      std::ranges::stable_sort(entry.second, {}, &ThreadEvent::time);
  }
  // A thread that ends has a reading of its own then. The others have theirs together.
  HashSet<uint32_t> ended;
  for (const ThreadEvent* end : recording.rows(&RecordingPart::thread_ends)) ended.insert(end->thread.id);
  reading_times_ = {recording.from};
  for (const ThreadLoad* load : recording.rows(&RecordingPart::thread_loads)) {
    loads_[load->thread.id].push_back(load);
    if (!ended.contains(load->thread.id) && load->time > reading_times_.back() + 0.5)
      reading_times_.push_back(load->time);
    // An older JVM does not say how many processors its container gives it, but no thread uses more than one.
    if (load->share * processors_ > 1.2) processors_ = 1 / load->share;
  }
}

std::optional<std::pair<double, double>> BusyThreads::use_of(uint32_t thread, double from, double to) const {
  auto reading = std::max(std::ranges::upper_bound(reading_times_, from), reading_times_.begin() + 1);
  if (processors_ == 0 || reading == reading_times_.end()) return std::nullopt;
  const auto* own = find_in(loads_, thread);
  std::pair<double, double> use;
  for (; reading != reading_times_.end() && *(reading - 1) < to; ++reading) {
    const double interval = *reading - *(reading - 1);
    use.second += interval;
    if (own == nullptr) continue;
    const auto load = std::ranges::lower_bound(*own, *reading, {}, &ThreadLoad::time);
    if (load != own->end() && (*load)->time <= *reading + 0.5) use.first += (*load)->share * processors_ * interval;
  }
  return use.second > 0 ? std::optional(use) : std::nullopt;
}

std::optional<double> BusyThreads::core_share(uint32_t thread, double from, double to) const {
  const auto use = use_of(thread, from, to);
  return use ? std::optional(std::min(1.0, use->first / use->second)) : std::nullopt;
}

std::optional<double> BusyThreads::cpu_seconds(uint32_t thread, double from, double to) const {
  const auto use = to <= reading_times_.back() ? use_of(thread, from, to) : std::nullopt;
  return use ? std::optional(use->first) : std::nullopt;
}

std::span<const ThreadEvent* const> samples_between(const Samples& samples, double from, double to) {
  const auto first = std::ranges::lower_bound(samples, from, {}, &ThreadEvent::time);
  return {first, std::ranges::upper_bound(first, samples.end(), to, {}, &ThreadEvent::time)};
}

std::optional<SharedFrame> frame_shared_by(std::span<const ThreadEvent* const> samples, double least_share) {
  // A deep stack is recorded without its outer frames, so a method is known by its name and its caller alone.
  using Call = std::pair<Symbol, const Frame*>;
  const auto call_at = [](const Stack& stack, Depth depth) {
    return Call(stack.frames[depth]->function, depth + 1 < stack.frames.size() ? stack.frames[depth + 1] : nullptr);
  };
  Groups<const Stack*, std::pair<size_t, const ThreadEvent*>> stacks;
  for (const ThreadEvent* sample : samples) stacks[sample->stack] = {stacks[sample->stack].first + 1, sample};
  struct Presence {
    size_t samples = 0;
    size_t depths = 0;
    const Stack* counted_for = nullptr;
  };
  Groups<Call, Presence> calls;
  for (const auto& [stack, seen] : stacks) {
    for (Depth depth = 0; depth < stack->frames.size(); ++depth) {
      Presence& presence = calls[call_at(*stack, depth)];
      if (presence.counted_for != stack)
        presence = {presence.samples + seen.first, presence.depths + depth * seen.first, stack};
    }
  }
  const auto* innermost = heaviest_in(calls, [&](const Presence& presence) {
    const bool is_shared = static_cast<double>(presence.samples) >= least_share * static_cast<double>(samples.size());
    return std::pair(is_shared, -static_cast<double>(presence.depths) / static_cast<double>(presence.samples));
  });
  if (innermost == nullptr ||
      static_cast<double>(innermost->second.samples) < least_share * static_cast<double>(samples.size()))
    return std::nullopt;

  Groups<const Frame*, SharedFrame> by_line;
  for (const auto& [stack, seen] : stacks) {
    Depth depth = 0;
    while (depth < stack->frames.size() && call_at(*stack, depth) != innermost->first) ++depth;
    if (depth == stack->frames.size()) continue;
    SharedFrame& line = by_line[stack->frames[depth]];
    line = {seen.second, depth, line.samples + seen.first};
  }
  std::vector lines(by_line.begin(), by_line.end());
  std::ranges::stable_sort(lines, std::greater(), [](const auto& line) { return line.second.samples; });
  SharedFrame shared = lines.front().second;
  shared.samples = innermost->second.samples;
  for (const auto& line : lines) {
    if (line.first->line) shared.lines.push_back(*line.first->line);
  }
  return shared;
}

}  // namespace culprit
