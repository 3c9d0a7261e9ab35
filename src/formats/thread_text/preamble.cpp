#include "formats/thread_text/preamble.h"

#include "base/scan.h"
#include "formats/java/java_version.h"
#include "formats/java/jcmd_pid.h"

namespace culprit {
namespace {

// The JVM's own date line, perhaps behind a prefix.
std::optional<Timestamp> trailing_date(std::string_view text) {
  constexpr size_t date_size = std::string_view("2027-01-01 22:48:38").size();
  return text.size() < date_size ? std::nullopt : leading_timestamp(text.substr(text.size() - date_size));
}

// The time of the log record or script that announces a dump.
std::optional<Timestamp> announced_time(std::string_view text) {
  if (contains(text, " at '")) return parse_worded_date(after(text, " at '"));
  take(text, "[");
  return leading_timestamp(text);
}

}  // namespace

void Preamble::remember(std::string_view text) {
  constexpr size_t longest_line = 300;
  lines_.at(count_++ % lines_.size()) = text.size() <= longest_line ? text : "";
}

std::string_view Preamble::earlier(size_t steps) const {
  if (steps >= std::min(count_, lines_.size())) return {};
  return lines_.at((count_ - 1 - steps) % lines_.size());
}

bool Preamble::ends_in_stack() const { return earlier(0).starts_with("at ") || earlier(0).starts_with("- "); }

void Preamble::describe(ThreadDump& dump, SymbolTable& symbols) {
  for (size_t steps = 0; steps < lines_.size() && !dump.time; ++steps) {
    dump.time = trailing_date(earlier(steps));
    if (dump.time) dump.pid = jcmd_pid(earlier(steps + 1));
  }
  if (std::string_view line = earlier(1); !dump.time && take_timestamp(line) && line.empty()) {
    dump.time = leading_timestamp(earlier(1));
    dump.pid = whole_integer<uint32_t>(earlier(2));
    dump.runtime = java_runtime(earlier(0), symbols);
  }
  if (!dump.time) dump.time = announced_time(earlier(0));
  forget();
}

}  // namespace culprit
