#include "capture/jvm/collection_watch.h"

#include <fmt/chrono.h>

#include <cmath>
#include <condition_variable>

#include "base/scan.h"
#include "capture/jvm/perf_file.h"

namespace culprit {
namespace {

std::string_view collector_named(std::string_view young) {
  if (young.starts_with("G1")) return "G1";
  if (young.starts_with("PS") || young.starts_with("Parallel")) return "Parallel";
  if (young == "PCopy" || young.starts_with("ParNew")) return "Concurrent Mark Sweep";
  return young == "Copy" || young.starts_with("Serial") ? "Serial" : "";
}

std::string decorators_at(double uptime, double start_time, std::string_view tags) {
  const double time = start_time + uptime;
  return fmt::format("[{:%Y-%m-%dT%H:%M:%S}.{:03}+0000][{:.3f}s][info][{}]",
                     fmt::gmtime(static_cast<std::time_t>(time)), static_cast<int>(1000 * (time - std::floor(time))),
                     uptime, tags);
}

uint64_t in_kibibytes(double bytes) { return static_cast<uint64_t>(bytes / 1024); }

}  // namespace

void CollectionLogger::begin(const PerfCounters& counters, std::string_view collector) {
  start_time_ = counters.number("sun.rt.createVmBeginTime").value_or(0) / 1000;
  // Each of G1's generations can grow to the whole heap.
  const double most = counters.number("sun.gc.generation.1.maxCapacity").value_or(0) +
                      (collector == "G1" ? 0 : counters.number("sun.gc.generation.0.maxCapacity").value_or(0));
  banner_ = fmt::format("{} Using {}\n{} Heap Max Capacity: {}K\n", decorators_at(uptime_, start_time_, "gc"),
                        collector, decorators_at(uptime_, start_time_, "gc,init"), in_kibibytes(most));
}

bool CollectionLogger::add_reading(std::string_view perf_data) {
  const PerfCounters counters(perf_data);
  const double frequency = counters.number("sun.os.hrt.frequency").value_or(0);
  const std::string_view collector = collector_named(counters.text("sun.gc.collector.0.name"));
  if (collector.empty() || frequency <= 0) return false;
  const double used = heap_bytes(counters, "used");
  uptime_ = uptime_seconds(counters);
  if (!used_) begin(counters, collector);
  // The sizes are updated a moment after a collection has ended.
  for (; settled_ < collections_.size(); ++settled_)
    collections_[settled_].after = std::min(collections_[settled_].after, used);
  const double old_used = counters.number("sun.gc.generation.1.space.0.used").value_or(0);
  bool is_under_way = false;
  const std::string_view last_cause = counters.text("sun.gc.lastCause");
  for (size_t index = 0; index < known_exits_.size(); ++index) {
    const auto count = [&](std::string_view name) {
      return counters.count(fmt::format("sun.gc.collector.{}.{}", index, name));
    };
    const uint64_t entry = count("lastEntryTime");
    const uint64_t exit = count("lastExitTime");
    is_under_way |= entry > exit;
    if (std::exchange(known_exits_.at(index), exit) == exit || !used_) continue;
    // The next may have begun already.
    const uint64_t began = entry > exit ? known_entries_.at(index) : entry;
    const std::string_view cause = last_cause != "No GC" ? last_cause : cause_under_way_;
    // CMS counts the short pauses of its cycles with the full collections. They leave the old generation as it is.
    const bool is_of_cycle =
        index == 1 && collector.starts_with("Concurrent") && old_used >= old_used_ &&
        (cause.starts_with("CMS ") || old_used < 0.95 * counters.number("sun.gc.generation.1.maxCapacity").value_or(0));
    if (began == 0 || began > exit || is_of_cycle) continue;
    // The counter of eden lags behind, and from JDK 25 only collections update it.
    const double before = cause == "Allocation Failure" && index == 0 ? *used_ + eden_room_ : *used_;
    collections_.push_back({static_cast<double>(exit) / frequency, static_cast<double>(exit - began) / frequency,
                            index == 1, std::string(cause), std::max(before, used), used,
                            heap_bytes(counters, "capacity"), counters.number("sun.gc.metaspace.used").value_or(0)});
  }
  remember(counters);
  return is_under_way;
}

void CollectionLogger::remember(const PerfCounters& counters) {
  for (size_t index = 0; index < known_entries_.size(); ++index) {
    const uint64_t entry = counters.count(fmt::format("sun.gc.collector.{}.lastEntryTime", index));
    known_entries_.at(index) = entry > known_exits_.at(index) ? entry : 0;
  }
  if (const std::string_view cause = counters.text("sun.gc.cause"); cause != "No GC") cause_under_way_ = cause;
  used_ = heap_bytes(counters, "used");
  old_used_ = counters.number("sun.gc.generation.1.space.0.used").value_or(0);
  eden_room_ = counters.number("sun.gc.generation.0.space.0.capacity").value_or(0) -
               counters.number("sun.gc.generation.0.space.0.used").value_or(0);
}

std::string CollectionLogger::log() const {
  if (collections_.empty()) return "";
  std::string text = "Written by culprit from the JVM's counters, and numbered from the first that it saw.\n" + banner_;
  std::vector<Collection> in_order = collections_;
  std::ranges::stable_sort(in_order, {}, &Collection::end);
  size_t number = 0;
  for (Collection& collection : in_order) {
    std::erase_if(collection.cause, [](char c) {
      return !is_letter(c) && !is_digit(c) && !contains(" .()_", {&c, 1});
    });
    text += fmt::format("{0} GC({1}) Metaspace: {2}K->{2}K({2}K)\n",
                        decorators_at(collection.end, start_time_, "gc,metaspace"), number,
                        in_kibibytes(collection.metaspace));
    text +=
        fmt::format("{} GC({}) Pause {} ({}) {}K->{}K({}K) {:.3f}ms\n",
                    decorators_at(collection.end, start_time_, "gc"), number++, collection.is_full ? "Full" : "Young",
                    collection.cause.empty() ? "Unknown" : collection.cause, in_kibibytes(collection.before),
                    in_kibibytes(collection.after), in_kibibytes(collection.capacity), 1000 * collection.seconds);
  }
  return text + decorators_at(std::max(uptime_, in_order.back().end), start_time_, "gc") + " Last reading\n";
}

CollectionWatch::CollectionWatch(const Target& target) : file_(open_perf_file(target)) {
  try {
    if (file_) thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  } catch (const std::system_error&) {
    // A leak may have used up the threads of the container. The totals are still saved.
  }
}

void CollectionWatch::watch(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  do {
    is_collecting_ = logger_.add_reading(read_perf_file(file_).value_or(""));
  } while (!std::condition_variable_any().wait_for(lock, stop, 10ms, [&] { return stop.stop_requested(); }));
}

std::string CollectionWatch::finish() {
  thread_ = {};
  return logger_.log();
}

}  // namespace culprit
