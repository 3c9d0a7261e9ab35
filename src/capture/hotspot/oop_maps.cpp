#include "capture/hotspot/oop_maps.h"

namespace culprit::hotspot {
namespace {

struct PackedMap {
  uint64_t count = 0;
  std::string bytes;
};

constexpr uint64_t most_oop_maps = 100'000;

PackedMap packed_map_of_jdk8(const Vm& vm, Address set, uint64_t pc_offset) {
  const uint64_t count = vm.get(set, "OopMapSet::_om_count");
  expect(count < most_oop_maps, "a set of oop maps");
  for (const Address map : vm.words(vm.get(set, "OopMapSet::_om_data"), count)) {
    if (vm.get(map, "OopMap::_pc_offset") != pc_offset) continue;
    return {vm.get(map, "OopMap::_omv_count"),
            vm.bytes(vm.get(map, "OopMap::_omv_data"), vm.get(map, "OopMap::_omv_data_size"))};
  }
  return {};
}

// Pairs of a return address and the offset of its map come first, and then the maps.
PackedMap packed_map(const Vm& vm, Address set, uint64_t pc_offset) {
  const uint64_t count = vm.get(set, "ImmutableOopMapSet::_count");
  expect(count < most_oop_maps, "a set of oop maps");
  const uint64_t pair_bytes = vm.size_of("ImmutableOopMapPair");
  const Address pairs = set + vm.size_of("ImmutableOopMapSet");
  const Address maps = pairs + count * pair_bytes;
  for (Address pair = pairs; pair < maps; pair += pair_bytes) {
    if (vm.get(pair, "ImmutableOopMapPair::_pc_offset") != pc_offset) continue;
    const Address map = maps + vm.get(pair, "ImmutableOopMapPair::_oopmap_offset");
    const Address values = map + vm.size_of("ImmutableOopMap");
    return {vm.get(map, "ImmutableOopMap::_count"),
            vm.bytes(values, set + vm.get(set, "ImmutableOopMapSet::_size") - values)};
  }
  return {};
}

// The stack's slots of four bytes are numbered on from the registers.
uint64_t first_stack_slot(const Vm& vm) {
  const auto registers = static_cast<uint64_t>(vm.constant("ConcreteRegisterImpl::number_of_registers"));
  return vm.release() < 21 ? vm.word(vm.offset("VMRegImpl::stack0")) : (registers + 7) / 8 * 8;
}

}  // namespace

OopMap oop_map_at(const Vm& vm, const Blob& blob, Address pc) {
  const Address set = vm.word(blob.address + vm.offset("CodeBlob::_oop_maps"));
  if (set == 0) return {};
  const PackedMap packed = (vm.release() == 8 ? packed_map_of_jdk8 : packed_map)(vm, set, pc - blob.code);
  const auto constant = [&](std::string_view name) { return static_cast<uint64_t>(vm.constant(name)); };
  const uint64_t first_on_stack = first_stack_slot(vm);
  OopMap map;
  PackedNumbers in(packed.bytes, vm.release());
  for (uint64_t index = 0; index < packed.count && in.ok(); ++index) {
    const uint64_t value = in.next();
    const uint64_t type = value & constant("OopMapValue::type_mask_in_place");
    const uint64_t number = value >> constant("OopMapValue::register_shift") % 32;
    const bool is_narrow = type == constant("OopMapValue::narrowoop_value");
    const Slot slot = number < first_on_stack ? Slot{Slot::Kind::in_register, number, is_narrow}
                                              : Slot{Slot::Kind::on_stack, 4 * (number - first_on_stack), is_narrow};
    if (is_narrow || type == constant("OopMapValue::oop_value")) map.references.push_back(slot);
    if (type == constant("OopMapValue::callee_saved_value")) map.saved_registers[in.next()] = slot.where;
    if (type == constant("OopMapValue::derived_oop_value")) in.next();
  }
  expect(in.ok(), "an oop map");
  return map;
}

}  // namespace culprit::hotspot
