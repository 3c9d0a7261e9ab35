#include "model/thread_dump.h"

#include <algorithm>
#include <array>

namespace culprit {
namespace {

constexpr std::array<std::string_view, 7> state_names{"UNKNOWN",       "RUNNABLE", "BLOCKED",   "WAITING",
                                                      "TIMED_WAITING", "NEW",      "TERMINATED"};

Quote quote_frame(Symbol path, uint32_t first_line, const Listing& listing, size_t depth) {
  const ListedFrame& listed = listing.frames.at(depth);
  return {path, first_line + listed.line_offset, listed.text.str(), "at " + listing.stack->frames[depth]->short_text()};
}

}  // namespace

std::string_view name_of(ThreadState state) { return state_names.at(static_cast<size_t>(state)); }

ThreadState thread_state_named(std::string_view name) {
  const auto* found = std::ranges::find(state_names, name);
  return found == state_names.end() ? ThreadState::unknown : static_cast<ThreadState>(found - state_names.begin());
}

size_t ThreadDump::listed_threads() const {
  return static_cast<size_t>(std::ranges::count_if(threads, &Thread::is_listed));
}

Quote ThreadDump::quote(const Thread& thread, std::optional<size_t> depth) const {
  if (traits.is_of_goroutines && (!depth || *depth >= thread.frames().size()))
    return {origin.path, thread.line, thread.id ? "goroutine " + std::to_string(*thread.id) : thread.name.str()};
  if (!depth || *depth >= thread.frames().size())
    return {origin.path, thread.line, thread.name.str(), '"' + thread.name.str() + '"'};
  return quote_frame(origin.path, thread.line, *thread.listing, *depth);
}

Quote PinTrace::quote(size_t depth) const { return quote_frame(origin.path, line, *listing, depth); }

}  // namespace culprit
