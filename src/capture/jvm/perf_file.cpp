#include "capture/jvm/perf_file.h"

#include <fmt/core.h>

#include <chrono>

#include "base/scan.h"
#include "capture/clock.h"
#include "capture/jvm/harmless_flags.h"

namespace culprit {

// By its mapping, because the file of an earlier JVM with the same id can lie in another user's folder.
Descriptor open_perf_file(const Target& target) {
  for (const Mapping& mapping : target.mappings()) {
    const std::string_view name = before(after_last(mapping.path, '/'), " (deleted)");
    if (contains(mapping.path, "/hsperfdata_") && whole_integer<pid_t>(name) == target.inner_pid())
      return target.open_mapped(mapping);
  }
  return {};
}

std::optional<std::string> read_perf_file(const Descriptor& file) {
  return lseek(file.get(), 0, SEEK_SET) == 0 ? file.read_all(most_perf_data_bytes) : std::nullopt;
}

std::string without_secrets(std::string bytes) {
  for (const auto& [name, text] : PerfCounters(bytes).texts) {
    const bool is_harmless = name.starts_with("sun.gc.") || name.starts_with("java.property.java.vm.") ||
                             is_one_of(name, {"java.property.java.version", "sun.rt.jvmCapabilities"});
    if (is_harmless || text.empty()) continue;
    std::string kept = name.starts_with("java.rt.vm") ? harmless_flags(text) : "";
    kept.resize(text.size(), '\0');
    std::ranges::copy(kept, bytes.begin() + (text.data() - bytes.data()));
  }
  return bytes;
}

double uptime_seconds(const PerfCounters& counters) {
  if (const auto ticks = counters.number("sun.os.hrt.ticks"))
    return *ticks / std::max(1.0, counters.number("sun.os.hrt.frequency").value_or(1));
  const double now = wall_seconds();
  return now - counters.number("sun.rt.createVmBeginTime").value_or(0) / 1000;
}

double heap_bytes(const PerfCounters& counters, std::string_view figure) {
  double bytes = 0;
  for (const std::string_view space : {"0.space.0", "0.space.1", "0.space.2", "1.space.0"})
    bytes += counters.number(fmt::format("sun.gc.generation.{}.{}", space, figure)).value_or(0);
  return bytes;
}

}  // namespace culprit
