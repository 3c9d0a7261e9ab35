#pragma once

#include <optional>
#include <vector>

#include "formats/gc/gc_log_builder.h"

namespace culprit {

// Takes the `DATE: UPTIME: ` that may stand at the start of the text.
LineTime take_time_stamps(std::string_view& text);
// The same stamps at the end of the text.
LineTime stamps_ending(std::string_view lead);

// Follows the brackets of a JDK 8 log from line to line, and adds an event for each outermost pause.
class PauseBrackets {
 public:
  explicit PauseBrackets(GcLogBuilder& builder) : builder_(builder) {}

  // Returns whether the line held any part of a collection.
  bool read(const Line& line);
  // Gives up a pause that is still open.
  void abandon();
  [[nodiscard]] bool is_in_pause() const { return !open_.empty(); }

 private:
  enum class Bracket : uint8_t { pause, nested_pause, young, old, metaspace, other };

  // `lead` is the text since the bracket before, and `rest` what follows this one.
  bool open(std::string_view lead, std::string_view rest, uint32_t line);
  void close(std::string_view lead);
  bool read_outside_pause(std::string_view lead, std::string_view rest, uint32_t line);
  void begin_pause(std::string_view lead, std::string_view title, uint32_t line);
  Bracket classify_inner(std::string_view rest);
  void read_within(Bracket bracket, std::string_view text);
  void end_pause(double seconds);
  void read_shenandoah(std::string_view lead, std::string_view record, uint32_t line);
  void read_g1_sizes(std::string_view record);

  GcLogBuilder& builder_;
  std::vector<Bracket> open_;
  GcEvent event_;
  std::optional<SizeChange> young_;
  bool has_just_ended_ = false;  // details that follow belong to the last event
};

}  // namespace culprit
