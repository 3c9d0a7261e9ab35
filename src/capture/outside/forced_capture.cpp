#include "capture/outside/forced_capture.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/wording.h"
#include "capture/clock.h"
#include "capture/headroom.h"
#include "capture/runtime.h"
#include "input/limits.h"

namespace culprit {
namespace {

hotspot::Symbols symbols_in_process(const Target& target, const ReadMemory& memory) {
  const auto libjvm = find_libjvm(target);
  if (!libjvm) throw CaptureError("it has no libjvm.so");
  return hotspot::symbols_in_memory(memory, libjvm->start);
}

}  // namespace

ForcedCapture::ForcedCapture(Capture& capture)
    : capture_(capture),
      memory_(capture.target),
      read_([this](uint64_t address, std::span<char> buffer) { return memory_.read(address, buffer); }),
      cache_(read_),
      vm_(cache_.reader(), symbols_in_process(capture.target, cache_.reader())),
      clocks_(capture.target) {
  hotspot::require_known_frames(vm_);
}

// Only the VM thread starts a collection. In a spiral, the next one is a millisecond away.
Freeze::Plan ForcedCapture::plan(double patience_seconds, uint64_t bytes_to_copy) {
  constexpr uint64_t slowest_bytes_per_second = 50 * mebibyte;
  constexpr unsigned least_seconds = 10;
  return {[this, flag = hotspot::collection_flag(vm_)] { return memory_.value_at<uint8_t>(flag).value_or(0) == 0; },
          capture_.target.is_stopped() ? 0 : patience_seconds, capture_.target.task_named("VM Thread").value_or(0),
          least_seconds + static_cast<unsigned>(bytes_to_copy / slowest_bytes_per_second),
          [this] { capture_.wait_until(0); }};
}

void ForcedCapture::end(Freeze& freeze, const std::string& step) {
  capture_.bundle.record({"stop for the " + step, freeze.end()});
}

std::string ForcedCapture::thread_dump(double zone_seconds) {
  constexpr double patience_seconds = 3;
  auto kernel_threads = clocks_.read();
  Freeze freeze(capture_.target, plan(patience_seconds, 0));
  cache_.forget();
  const double time = wall_seconds();
  hotspot::JvmSnapshot snapshot(vm_, {freeze.registers(), std::move(kernel_threads)});
  end(freeze, "thread dump");
  if (capture_.elapsed_seconds() < capture_.options.seconds) clocks_.discount_stop();
  return snapshot.thread_dump(time + zone_seconds);
}

void ForcedCapture::save_heap() {
  const Target& target = capture_.target;
  hotspot::HeapClasses classes(vm_);
  uint64_t bytes = 0;
  // While the JVM runs, a read can meet a change half made.
  for (int attempt = 1; bytes == 0; ++attempt) try {
      cache_.forget();
      bytes = hotspot::bytes_in(hotspot::spaces_in_use(vm_));
      classes.update(hotspot::Objects(vm_));
    } catch (const CaptureError&) {
      if (attempt == 3) throw;
    }
  // A copy that does not fit into half of the spare memory goes to a file.
  const auto spare =
      static_cast<uint64_t>(std::clamp(spare_memory_bytes(target), 0.0, static_cast<double>(free_memory_bytes())));
  Workspace workspace(spare);
  hotspot::require_temporary_room(bytes > spare / 2 ? bytes : 0, spare / 2);
  constexpr double copied_bytes_per_second = 1000.0 * mebibyte;
  constexpr double read_threads_per_second = 25'000;
  const auto size = static_cast<double>(bytes);
  capture_.options.announce(fmt::format(
      "copying the {} of its heap stops process {} for about {}{}; the dump holds its secrets", format_bytes(size),
      target.pid(), format_duration(0.05 + size / copied_bytes_per_second + target.threads() / read_threads_per_second),
      bytes > spare / 2 ? ", or as long as writing that to disk takes" : ""));
  capture_.progress.begin("Copying the heap between two collections");
  constexpr double patience_seconds = 120;
  Freeze freeze(target, plan(patience_seconds, bytes));
  const double time = wall_seconds();
  cache_.forget();
  hotspot::JvmSnapshot snapshot(vm_, {freeze.registers()});
  snapshot.take_heap(read_, classes, workspace);
  end(freeze, "heap dump");
  capture_.progress.begin("Writing the heap dump");
  snapshot.save_heap(capture_.bundle, true, time);
}

}  // namespace culprit
