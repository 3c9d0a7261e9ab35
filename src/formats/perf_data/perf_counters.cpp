#include "formats/perf_data/perf_counters.h"

#include "base/cursor.h"
#include "base/scan.h"

namespace culprit {
namespace {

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

}  // namespace

PerfCounters::PerfCounters(std::string_view bytes) { is_whole = read_entries(bytes, *this); }

}  // namespace culprit
