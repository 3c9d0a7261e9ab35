#pragma once

#include <optional>
#include <vector>

#include "analysis/activity.h"
#include "model/incident.h"
#include "model/recording.h"

namespace culprit {

// All recordings of one process as one. It copies no events, so it is cheap to make.
class RecordingFacts {
 public:
  explicit RecordingFacts(const Process& process);
  // With the events and tallies that the filter asks for, which can mean reading the files again.
  RecordingFacts(const Process& process, const EventFilter& filter);
  RecordingFacts(const RecordingFacts&) = delete;
  RecordingFacts& operator=(const RecordingFacts&) = delete;

  std::vector<const RecordingPart*> parts;  // in time order, each once
  double from = 0;
  double to = 0;
  double seconds = 0;                // that the parts cover
  double unbroken_since = 0;         // from here to the end, no part is missing
  std::optional<double> start_time;  // of the JVM
  std::optional<uint32_t> processors;
  std::optional<uint32_t> carrier_parallelism;

  [[nodiscard]] bool empty() const { return parts.empty(); }
  [[nodiscard]] bool has_estimates() const { return std::ranges::any_of(parts, &RecordingPart::has_estimates); }
  // The latest setting that the recordings state.
  [[nodiscard]] const EventSetting* setting(EventKind kind) const;
  [[nodiscard]] bool is_off(EventKind kind) const { return setting(kind) != nullptr && !setting(kind)->is_on; }
  [[nodiscard]] bool is_on(EventKind kind) const { return setting(kind) != nullptr && setting(kind)->is_on; }

  // The rows of all parts that pass a test, in time order.
  template <class Row, class Predicate>
  [[nodiscard]] std::vector<const Row*> rows(std::vector<Row> RecordingPart::*member, Predicate wanted) const {
    std::vector<const Row*> found;
    for (const RecordingPart* part : parts) {
      for (const Row& row : part->*member) {
        if (wanted(row)) found.push_back(&row);
      }
    }
    std::ranges::stable_sort(found, {}, &Row::time);
    return found;
  }
  template <class Row>
  [[nodiscard]] std::vector<const Row*> rows(std::vector<Row> RecordingPart::*member) const {
    return rows(member, [](const Row&) { return true; });
  }
  [[nodiscard]] std::vector<const TimedEvent*> waits(EventKind kind) const {
    return rows(&RecordingPart::waits, [&](const TimedEvent& wait) { return wait.kind == kind; });
  }

  // An event has no line, so its quote starts with its time.
  [[nodiscard]] Quote quote(double time, std::string_view text, std::string brief = "") const;
  [[nodiscard]] Quote quote(double time, const Frame& frame) const;

 private:
  void arrange(const Process& process);

  std::vector<RecordingPart> read_again_;
};

// The frame that a person would open: the application's nearest, else a library's, else the first. It starts to look at
// `from`, and gives nothing if the stack ends before that.
std::optional<Depth> site_in(const Stack& stack, Activities& activities, Depth from = 0);

inline const Frame* frame_at(const Stack& stack, std::optional<Depth> depth) {
  return depth ? stack.frames.at(*depth) : nullptr;
}

// The innermost frame in this function.
std::optional<Depth> depth_in(const Stack& stack, Symbol function);

// Past the constructors of this class, of its superclasses and of what they make, if the stack is in any.
Depth past_constructors_of(std::string_view class_name, const Stack& stack);

// The entry whose value weighs most, or null. Of equals, the first.
template <class Map, class Weigh>
const auto* heaviest_in(const Map& groups, Weigh weigh) {
  const auto found = std::ranges::max_element(groups, {}, [&](const auto& entry) { return weigh(entry.second); });
  return found == groups.end() ? nullptr : &*found;
}
template <class Map>
const auto* heaviest_in(const Map& groups) {
  return heaviest_in(groups, std::identity());
}

}  // namespace culprit
