#include "testing/fake_gc.h"

#include <fmt/core.h>

namespace culprit {

std::string gc_banner(std::string_view collector, int release) {
  return fmt::format(
      "[0.010s][info][gc] Using {}\n[0.010s][info][gc,init] Version: {}.0.2+8 (release)\n[0.010s][info][gc,init] Heap "
      "Max Capacity: 1000M\n",
      collector, release);
}

std::string gc_line(double uptime, std::string_view message) {
  return fmt::format("[{:.3f}s][info][gc] {}\n", uptime, message);
}

std::string pause_line(double uptime, std::string_view title, double before_mb, double after_mb, double milliseconds) {
  return gc_line(uptime, fmt::format("GC({:.0f}) Pause {} {:.0f}M->{:.0f}M(1000M) {:.3f}ms", uptime * 10, title,
                                     before_mb, after_mb, milliseconds));
}

std::string safepoint_line(double uptime, std::string_view operation, double reaching_seconds) {
  return fmt::format(
      "[{:.3f}s][info][safepoint] Safepoint \"{}\", Time since last: 1000 ns, Reaching safepoint: {:.0f} ns, At "
      "safepoint: 1000 ns, Total: {:.0f} ns\n",
      uptime, operation, reaching_seconds * 1e9, reaching_seconds * 1e9 + 1000);
}

std::string every(double period, double from, double to, const std::function<std::string(double)>& lines_at) {
  std::string text;
  for (int turn = 0; from + turn * period <= to; ++turn) text += lines_at(from + turn * period);
  return text;
}

std::string spiral(double from, double to) {
  return every(1, from, to, [](double at) { return pause_line(at, "Full (Ergonomics)", 980, 970, 900); });
}

std::string histogram(const std::vector<FakeClass>& classes) {
  std::string text = " num     #instances         #bytes  class name (module)\n------------------------------\n";
  int number = 0;
  for (const FakeClass& row : classes) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++number, row.instances, int64_t{row.instances} * row.bytes_each,
                        row.name);
  }
  return text + "Total 1 1\n";
}

}  // namespace culprit
