#include "diagnosis/commands.h"

#include <fmt/core.h>

#include <cmath>

#include "diagnosis/go_phrases.h"

namespace culprit {
namespace {

bool is_hotspot(const Facts& facts) {
  return facts.primary() == nullptr ||
         (facts.primary()->traits().tool != "javacore" && facts.primary()->traits().tool != "Android");
}

}  // namespace

std::string pid_of(const Facts& facts) { return facts.process().pid ? std::to_string(*facts.process().pid) : "PID"; }

std::optional<std::string> capture_command(const Facts& facts, std::string_view options) {
  const auto& pid = facts.process().captured_pid;
  return pid ? std::optional(fmt::format("culprit --pid {} {}", *pid, options)) : std::nullopt;
}

std::string dump_series_command(const Facts& facts) {
  if (auto command = capture_command(facts, "--duration 60")) return std::move(*command);
  if (facts.process().runtime.is_go) return goroutine_series_command();
  const std::string pid = pid_of(facts);
  const std::string dump = is_hotspot(facts) ? fmt::format("jstack -l {} > threads-$i.txt", pid) : "kill -3 " + pid;
  return fmt::format("for i in 1 2 3; do {}; top -H -b -n 1 -p {} > top-$i.txt; sleep 10; done", dump, pid);
}

std::string virtual_dump_command(const Facts& facts) {
  return fmt::format("jcmd {} Thread.dump_to_file -format=json /tmp/threads-$(date +%s).json", pid_of(facts));
}

bool has_flight_recorder(const Facts& facts) {
  constexpr int first_release = 8;
  return is_hotspot(facts) && facts.process().runtime.java_release.value_or(first_release) >= first_release;
}

}  // namespace culprit
