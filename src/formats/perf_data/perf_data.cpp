#include "formats/perf_data/perf_data.h"

#include <fmt/core.h>

#include "base/cursor.h"
#include "base/scan.h"
#include "formats/gc/gc_text.h"
#include "formats/java/java_version.h"
#include "input/limits.h"

namespace culprit {
namespace {

struct PerfCounters {
  TextMap<uint64_t> numbers;
  TextMap<std::string_view> texts;

  [[nodiscard]] std::optional<double> number(std::string_view name) const {
    const uint64_t* value = find_in(numbers, name);
    return value != nullptr ? std::optional(static_cast<double>(*value)) : std::nullopt;
  }
  [[nodiscard]] uint64_t count(std::string_view name) const { return numbers.contains(name) ? numbers.at(name) : 0; }
  [[nodiscard]] std::string_view text(std::string_view name) const {
    return texts.contains(name) ? texts.at(name) : "";
  }
};

std::string_view terminated_text(Cursor cursor) { return before(cursor.take(cursor.remaining()), {"\0", 1}); }

// Returns false if the file ends before its entries do.
bool read_entries(std::string_view bytes, PerfCounters& counters) {
  constexpr size_t order_offset = 4;
  constexpr size_t entries_offset = 24;
  const ByteOrder order = bytes.size() > order_offset && bytes[order_offset] == 0 ? ByteOrder::big : ByteOrder::little;
  Cursor prologue = Cursor(bytes, order).ahead(entries_offset);
  Cursor entries = Cursor(bytes, order).ahead(prologue.u32());
  for (uint32_t left = prologue.u32(); left > 0; --left) {
    const Cursor entry(entries.take(entries.ahead(0).u32()), order);
    Cursor header = entry.ahead(4);
    const std::string_view name = terminated_text(entry.ahead(header.u32()));
    header.take(4);
    const uint8_t type = header.u8();
    Cursor data = entry.ahead(header.ahead(3).u32());
    if (!header.ok() || !data.ok()) return false;
    if (type == 'J') counters.numbers[name] = data.u64();
    if (type == 'B') counters.texts[name] = terminated_text(data);
  }
  return prologue.ok();
}

GcCounters gc_counters_of(const PerfCounters& counters, double ticks_per_second) {
  const auto seconds = [&](std::string_view name) {
    const auto ticks = counters.number(name);
    return ticks ? std::optional(*ticks / ticks_per_second) : std::nullopt;
  };
  GcCounters totals{.uptime_seconds = seconds("sun.os.hrt.ticks"),
                    .safepoints = counters.count("sun.rt.safepoints"),
                    .reaching_seconds = seconds("sun.rt.safepointSyncTime")};
  // Collector 0 is the young one, 1 the full one, and 2 the pauses of a concurrent one. ZGC and Shenandoah differ.
  for (int number = 0; number < 3; ++number) {
    const std::string collector = fmt::format("sun.gc.collector.{}.", number);
    totals.pauses += counters.count(collector + "invocations");
    totals.pause_seconds += seconds(collector + "time").value_or(0);
    const std::string_view name = counters.text(collector + "name");
    if (number != 1 || name.starts_with('Z') || name.starts_with("Shenandoah")) continue;
    totals.full_gcs = counters.count(collector + "invocations");
    totals.full_seconds = seconds(collector + "time").value_or(0);
  }
  if (const auto most = counters.number("sun.gc.generation.1.maxCapacity"); most > 0.0) {
    totals.old_share = counters.number("sun.gc.generation.1.space.0.used").value_or(0) / most.value_or(1);
  }
  return totals;
}

}  // namespace

bool is_perf_data(std::string_view head) { return head.starts_with("\xCA\xFE\xC0\xC0"); }

void read_perf_data(Source& source, const ReadContext& context) {
  // The JVM allows 2 MiB at most.
  PerfCounters counters;
  if (!read_entries(source.peek(2 * mebibyte), counters)) {
    context.add_problem(EvidenceKind::perf_counters, fmt::format("is cut short or damaged after {} counters",
                                                                 counters.numbers.size() + counters.texts.size()));
  }
  const auto frequency = counters.number("sun.os.hrt.frequency");
  if (!frequency || *frequency <= 0) return;
  VmReport report{.origin = context.origin,
                  .kind = EvidenceKind::perf_counters,
                  .counters = {gc_counters_of(counters, *frequency)}};
  report.runtime = java_runtime(counters.text("java.property.java.vm.version"), context.dictionary.symbols);
  if (const auto milliseconds = counters.number("sun.rt.createVmBeginTime"))
    report.start_time = {*milliseconds / 1000, true};
  read_flags(counters.text("java.rt.vmArgs"), report.flags);
  context.file.vm_reports.push_back(std::move(report));
}

}  // namespace culprit
