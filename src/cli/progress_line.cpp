#include "cli/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <system_error>

#include "base/wording.h"

namespace culprit {
namespace {

void paint_progress(const std::stop_token& stop, const Progress& progress) {
  using namespace std::chrono_literals;
  std::mutex mutex;
  std::condition_variable_any never_notified;
  std::unique_lock lock(mutex);
  bool has_painted = false;
  while (!never_notified.wait_for(lock, stop, has_painted ? 100ms : 500ms, [&] { return stop.stop_requested(); })) {
    const std::string line = progress.bytes_read > 0
                                 ? fmt::format("reading: {} MiB", format_count(progress.bytes_read >> 20U))
                                 : fmt::format("{}: {:.0f}%", progress.doing.load(), 100 * progress.share);
    std::fputs(("\r\x1b[K" + line).c_str(), stderr);
    has_painted = true;
  }
  if (has_painted) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

ProgressLine::ProgressLine(const Progress& progress, bool is_wanted) {
  if (!is_wanted || isatty(STDERR_FILENO) == 0) return;
  try {
    painter_ = std::jthread(paint_progress, std::cref(progress));
  } catch (const std::system_error&) {
    // The host may have no thread to spare, and the work matters more.
  }
}

}  // namespace culprit
