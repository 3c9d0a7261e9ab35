#include "analysis/jfr/recorded_pins.h"

namespace culprit {
namespace {

// The event does not say which frame holds a monitor. Three other things do.
class MonitorFrames {
 public:
  MonitorFrames(const RecordingFacts& recording, const Process& process) {
    for (const RecordingPart* part : recording.parts)
      declared_.insert(part->synchronized_frames.begin(), part->synchronized_frames.end());
    for (const PinTrace* trace : process.pin_traces) {
      for (const uint32_t depth : trace->monitor_depths) {
        const Frame& frame = *trace->listing->stack->frames[depth];
        traced_.emplace(frame.function, frame.line.value_or(0));
      }
    }
    for (const TimedEvent* wait : recording.waits(EventKind::monitor_entry)) {
      if (wait->stack->frames.empty()) continue;
      const Frame& frame = *wait->stack->frames.front();
      uint32_t& line = entered_.try_emplace(frame.function, UINT32_MAX).first->second;
      line = std::min(line, frame.line.value_or(0));
    }
  }

  [[nodiscard]] std::vector<uint32_t> depths_in(const Stack& stack) const {
    std::vector<uint32_t> certain;
    std::vector<uint32_t> likely;
    for (uint32_t depth = 0; depth < stack.frames.size(); ++depth) {
      const Frame* frame = stack.frames[depth];
      if (declared_.contains(frame) || traced_.contains({frame->function, frame->line.value_or(0)}))
        certain.push_back(depth);
      const uint32_t* entry_line = find_in(entered_, frame->function);
      if (entry_line != nullptr && *entry_line <= frame->line.value_or(0)) likely.push_back(depth);
    }
    return certain.empty() ? likely : certain;
  }

 private:
  HashSet<const Frame*> declared_;
  HashSet<std::pair<Symbol, uint32_t>> traced_;
  HashMap<Symbol, uint32_t> entered_;  // the first line of each function at which threads have waited for a monitor
};

}  // namespace

std::vector<RecordedPinSite> pin_sites_in(const RecordingFacts& recording, const Facts& facts) {
  const auto add = [](RecordedPinSite& site, const RecordedPinSite& more) {
    EventTotals totals = site.totals;
    if (site.longest == nullptr || more.longest->seconds > site.longest->seconds) site = more;
    totals.add(more.totals);
    site.totals = totals;
  };
  Groups<const Stack*, RecordedPinSite> by_stack;
  for (const TimedEvent* pin : recording.waits(EventKind::pin))
    add(by_stack[pin->stack], {.longest = pin, .totals = {1, pin->seconds, pin->seconds}});
  if (by_stack.empty()) return {};
  const MonitorFrames monitors(recording, facts.process());
  Groups<Symbol, RecordedPinSite> by_function;
  for (auto& [stack, site] : by_stack) {
    site.activity = &facts.activities().of(*stack, ThreadState::waiting, std::nullopt);
    site.pin = find_pin(*stack, *site.activity, monitors.depths_in(*stack), facts);
    const Frame* frame = frame_at(*stack, site.pin.depth ? site.pin.depth : site.activity->site());
    add(by_function[frame != nullptr ? frame->function : Symbol()], site);
  }
  std::vector<RecordedPinSite> sites;
  for (const auto& entry : by_function) sites.push_back(entry.second);
  std::ranges::stable_sort(sites, std::greater(), [](const RecordedPinSite& site) { return site.totals.seconds; });
  return sites;
}

}  // namespace culprit
