// Lines of unified GC logs and tables of classes, as JDK 17 prints them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "testing/examined.h"

namespace culprit {

// The first lines of the log of a JVM whose heap holds 1,000 MiB.
std::string gc_banner(std::string_view collector, int release = 17);
std::string gc_line(double uptime, std::string_view message);
std::string pause_line(double uptime, std::string_view title, double before_mb, double after_mb,
                       double milliseconds = 10);
std::string safepoint_line(double uptime, std::string_view operation, double reaching_seconds);

// What `lines_at` gives for each uptime from `from` to `to`.
std::string every(double period, double from, double to, const std::function<std::string(double)>& lines_at);

// Full collections that take nine tenths of the time and free nothing.
std::string spiral(double from, double to);

struct FakeClass {
  std::string name;
  int instances = 0;
  int bytes_each = 32;
};
std::string histogram(const std::vector<FakeClass>& classes);

inline Examined examine_log(const std::string& text) { return Examined(std::vector<NamedText>{{"gc.log", text}}); }

}  // namespace culprit
