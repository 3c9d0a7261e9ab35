#include "capture/outside/heap_spaces.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/failure.h"
#include "base/scan.h"

namespace culprit::hotspot {
namespace {

Space filled_part(const Vm& vm, Address space, std::string_view type) {
  return {vm.get(space, fmt::format("{}::_bottom", type)), vm.get(space, fmt::format("{}::_top", type))};
}

std::vector<Space> g1_spaces(const Vm& vm, Address heap) {
  const std::string type(before(vm.either({"G1HeapRegion::GrainBytes", "HeapRegion::GrainBytes"}), "::"));
  const uint64_t region_bytes = vm.get_static(type + "::GrainBytes");
  const Address table = heap + vm.offset("G1CollectedHeap::_hrm") + vm.offset(type + "Manager::_regions");
  std::vector<Space> spaces;
  for (const Address region :
       vm.words(vm.get(table, "G1HeapRegionTable::_base"), vm.get(table, "G1HeapRegionTable::_length"))) {
    if (region == 0) continue;
    // On JDK 8 the first region of a humongous object reaches to that object's end.
    const Space space = filled_part(vm, region, type);
    spaces.push_back({space.start, std::min(space.end, space.start + region_bytes)});
  }
  return spaces;
}

std::vector<Space> shenandoah_spaces(const Vm& vm, Address heap) {
  std::vector<Space> spaces;
  for (const Address region :
       vm.words(vm.get(heap, "ShenandoahHeap::_regions"), vm.get(heap, "ShenandoahHeap::_num_regions")))
    spaces.push_back(filled_part(vm, region, "ShenandoahHeapRegion"));
  return spaces;
}

std::vector<Space> young_spaces(const Vm& vm, Address young, std::string_view generation, std::string_view type) {
  std::vector<Space> spaces;
  for (const std::string_view name : {"eden", "from", "to"})
    spaces.push_back(filled_part(vm, vm.get(young, fmt::format("{}::_{}_space", generation, name)), type));
  return spaces;
}

std::vector<Space> parallel_spaces(const Vm& vm) {
  std::vector<Space> spaces =
      young_spaces(vm, vm.get_static("ParallelScavengeHeap::_young_gen"), "PSYoungGen", "MutableSpace");
  const Address old = vm.get_static("ParallelScavengeHeap::_old_gen");
  spaces.push_back(filled_part(vm, vm.get(old, "PSOldGen::_object_space"), "MutableSpace"));
  return spaces;
}

// Serial and CMS.
std::vector<Space> generation_spaces(const Vm& vm, Address heap) {
  const bool has_list = vm.has("GenCollectedHeap::_gens");
  const Address young = vm.word(heap + vm.offset(has_list ? "GenCollectedHeap::_gens" : "SerialHeap::_young_gen"));
  const Address old = has_list ? vm.word(heap + vm.offset("GenCollectedHeap::_gens") + word_size)
                               : vm.get(heap, "SerialHeap::_old_gen");
  std::vector<Space> spaces = young_spaces(vm, young, "DefNewGeneration", "ContiguousSpace");
  if (vm.flag("UseConcMarkSweepGC") == true) {
    const Address space = vm.get(old, "ConcurrentMarkSweepGeneration::_cmsSpace");
    spaces.push_back({vm.get(space, "Space::_bottom"), vm.get(space, "Space::_end")});
  } else {
    spaces.push_back(filled_part(vm, vm.get(old, "TenuredGeneration::_the_space"), "ContiguousSpace"));
  }
  return spaces;
}

std::vector<Space> spaces_of_collector(const Vm& vm, Address heap) {
  const auto uses = [&](std::string_view name) { return vm.flag(fmt::format("Use{}GC", name)) == true; };
  if (uses("Z"))
    throw CaptureError("the heap of ZGC is not read from outside, because its pointers do not say where an object is");
  if (uses("G1")) return g1_spaces(vm, heap);
  if (uses("Parallel")) return parallel_spaces(vm);
  if (uses("Epsilon")) return {filled_part(vm, vm.get(heap, "EpsilonHeap::_space"), "ContiguousSpace")};
  if (!uses("Shenandoah")) return generation_spaces(vm, heap);
  if (vm.release() < 17) throw CaptureError("the heap of Shenandoah is read from outside only from JDK 17");
  return shenandoah_spaces(vm, heap);
}

}  // namespace

std::vector<Space> spaces_in_use(const Vm& vm) {
  const Address heap = vm.get_static("Universe::_collectedHeap");
  std::vector<Space> parts = spaces_of_collector(vm, heap);
  std::ranges::sort(parts, {}, &Space::start);
  const Address reserved = heap + vm.offset("CollectedHeap::_reserved");
  Address lowest = vm.get(reserved, "MemRegion::_start");
  const Address highest = lowest + vm.get(reserved, "MemRegion::_word_size") * word_size;
  constexpr uint64_t largest_heap = uint64_t{16} << 40U;
  expect(highest - lowest <= largest_heap, "the size of the heap");
  std::vector<Space> spaces;
  for (const Space& part : parts) {
    if (part.start == part.end) continue;
    expect(part.start >= lowest && part.start < part.end && part.end <= highest &&
               (part.start | part.end) % word_size == 0,
           "a part of the heap");
    // An object can lie across regions.
    if (spaces.empty() || part.start != lowest) spaces.push_back(part);
    lowest = spaces.back().end = part.end;
  }
  expect(!spaces.empty(), "the heap");
  return spaces;
}

uint64_t bytes_in(const std::vector<Space>& spaces) {
  uint64_t bytes = 0;
  for (const Space& space : spaces) bytes += space.end - space.start;
  return bytes;
}

Address collection_flag(const Vm& vm) {
  return vm.get_static("Universe::_collectedHeap") +
         vm.offset(vm.either({"CollectedHeap::_is_stw_gc_active", "CollectedHeap::_is_gc_active"}));
}

}  // namespace culprit::hotspot
