#pragma once

#include <optional>
#include <vector>

#include "formats/format.h"
#include "formats/gc/gc_text.h"

namespace culprit {

// The clocks that a line shows.
struct LineTime {
  std::optional<double> uptime_seconds;
  std::optional<Timestamp> wall;
};

// Collects events into one `GcLog` for each run of the JVM.
class GcLogBuilder {
 public:
  explicit GcLogBuilder(const ReadContext& context) : context_(context) {}

  GcLog& log() { return log_; }
  // For a line that only a starting JVM prints. Several may come in a row.
  void mark_start(uint32_t line);
  // Places a line on the log's clock, after starting the next run if the time shows a restart.
  double place(const LineTime& time, uint32_t line);

  // Causes and operations are few, and a table shared between threads is slow to ask.
  Symbol name(std::string_view text);
  // For a line that looks like an event and cannot be read.
  void count_unread(uint32_t line);
  void finish();

  [[nodiscard]] const ReadContext& context() const { return context_; }

 private:
  [[nodiscard]] bool shows_restart(const LineTime& time) const;
  void end_run();

  const ReadContext& context_;
  GcLog log_;
  std::optional<double> last_wall_seconds_;
  TextMap<Symbol> names_;
  Symbol last_name_;
  size_t unread_ = 0;
  uint32_t first_unread_line_ = 0;
};

// Copies the sizes of the whole heap.
void set_heap_sizes(GcEvent& event, const SizeChange& change);

}  // namespace culprit
