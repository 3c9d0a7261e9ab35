#include "capture/go/goroutine_reader.h"

#include <algorithm>
#include <cstring>

namespace culprit {
namespace {

template <class Value = uint64_t>
Value field_of_g(std::string_view g, size_t offset) {
  Value value{};
  std::memcpy(&value, g.data() + offset, sizeof value);
  return value;
}

}  // namespace

void GoroutineReader::Pieces::read(std::span<const Range> ranges, const ProcessMemory& memory) {
  // Copying this much costs about as much as another system call. Being less than a page, it touches no other page.
  constexpr uint64_t widest_gap = 2048;
  constexpr uint64_t end_of_user_space = uint64_t{1} << 56U;
  places_.assign(ranges.size(), {});
  order_.clear();
  for (size_t index = 0; index < ranges.size(); ++index) {
    if (ranges[index].size > 0 && ranges[index].address < end_of_user_space) order_.push_back(index);
  }
  std::ranges::sort(order_, {}, [&](size_t index) { return ranges[index].address; });
  size_t used = 0;
  for (size_t first = 0, last = 0; first < order_.size(); first = last) {
    const uint64_t start = ranges[order_[first]].address;
    uint64_t end = start;
    for (; last < order_.size() && ranges[order_[last]].address <= end + widest_gap; ++last)
      end = std::max(end, ranges[order_[last]].address + ranges[order_[last]].size);
    bytes_.resize(std::max(bytes_.size(), used + (end - start)));
    if (!memory.read(start, std::span(bytes_).subspan(used, end - start))) continue;
    for (const size_t index : std::span(order_).subspan(first, last - first))
      places_[index] = {used + (ranges[index].address - start), ranges[index].size};
    used += end - start;
  }
}

std::string_view GoroutineReader::Pieces::operator[](size_t index) const {
  return std::string_view(bytes_).substr(places_[index].address, places_[index].size);
}

GoroutineCopy GoroutineReader::decode(uint64_t address, std::string_view g) const {
  constexpr uint32_t being_scanned = 0x1000;
  const GoroutineLayout& at = runtime_.layout();
  if (g.empty() || field_of_g(g, at.self) != address) return {address};
  const auto status = GoStatus{field_of_g<uint32_t>(g, at.status) & ~being_scanned};
  // Above these is only the spare goroutine of a thread of C code.
  if (status == GoStatus::idle || status == GoStatus::dead || status > GoStatus::leaked) return {address};
  const bool is_in_call = field_of_g(g, at.syscall_sp) != 0;
  return {.address = address,
          .id = field_of_g(g, at.id),
          .parent_id = at.parent_id ? field_of_g(g, *at.parent_id) : 0,
          .go_pc = field_of_g(g, at.go_pc),
          .start_pc = field_of_g(g, at.start_pc),
          .wait_since = field_of_g<int64_t>(g, at.wait_since),
          .status = status,
          .wait_reason = field_of_g<uint8_t>(g, at.wait_reason),
          .is_locked_to_thread = field_of_g(g, at.locked_thread) != 0,
          .pc = field_of_g(g, is_in_call ? at.syscall_pc : at.saved_pc),
          .sp = field_of_g(g, is_in_call ? at.syscall_sp : at.saved_sp),
          .outermost_sp = field_of_g(g, at.outermost_sp)};
}

GoroutineReader::Pieces::Range GoroutineReader::stack_of(GoroutineCopy& copy, std::string_view g) const {
  // A runaway recursion can take a gigabyte.
  constexpr uint64_t most_stack_bytes = 256U << 10U;
  if (copy.id == 0 || copy.status == GoStatus::running || copy.status == GoStatus::copying_stack) return {};
  const uint64_t high = field_of_g(g, runtime_.layout().stack_high);
  if (copy.sp < field_of_g(g, runtime_.layout().stack_low) || copy.sp >= high) return {};
  copy.is_stack_cut = high - copy.sp > most_stack_bytes;
  return {copy.sp, std::min(high - copy.sp, most_stack_bytes)};
}

void GoroutineReader::drop_changed() {
  gs_again_.read(g_ranges_, runtime_.memory());
  ticks_again_.read(tick_ranges_, runtime_.memory());
  for (size_t index = 0; index < copies_.size(); ++index) {
    GoroutineCopy& copy = copies_[index];
    if (gs_[index] == gs_again_[index] && ticks_[index] == ticks_again_[index]) continue;
    copy.stack = {};
    // A `runtime.g` is used again, so its fields may be those of two goroutines.
    const GoroutineCopy later = decode(copy.address, gs_again_[index]);
    if (std::tie(copy.id, copy.go_pc, copy.parent_id) != std::tie(later.id, later.go_pc, later.parent_id)) copy.id = 0;
  }
}

std::span<const GoroutineCopy> GoroutineReader::read(std::span<const uint64_t> addresses) {
  const GoroutineLayout& at = runtime_.layout();
  copies_.clear();
  g_ranges_.clear();
  tick_ranges_.assign(addresses.size(), {});
  stack_ranges_.clear();
  for (const uint64_t address : addresses) g_ranges_.push_back({address, at.size});
  gs_.read(g_ranges_, runtime_.memory());
  for (size_t index = 0; index < addresses.size(); ++index) {
    GoroutineCopy& copy = copies_.emplace_back(decode(addresses[index], gs_[index]));
    stack_ranges_.push_back(stack_of(copy, gs_[index]));
    if (copy.status == GoStatus::syscall)
      tick_ranges_[index] = {field_of_g(gs_[index], at.thread) + at.syscall_tick, 4};
  }
  ticks_.read(tick_ranges_, runtime_.memory());
  stacks_.read(stack_ranges_, runtime_.memory());
  for (size_t index = 0; index < addresses.size(); ++index) copies_[index].stack = stacks_[index];
  drop_changed();
  // The count of switches has eight bits, and can go round while many stacks are read.
  if (addresses.size() > 1) drop_changed();
  return copies_;
}

}  // namespace culprit
