#include "capture/hotspot/code_cache.h"

#include "base/hash.h"
#include "base/scan.h"

namespace culprit::hotspot {
namespace {

std::vector<Address> code_heaps(const Vm& vm) {
  if (vm.has("CodeCache::_heap")) return {vm.get_static("CodeCache::_heap")};
  const Address list = vm.get_static("CodeCache::_heaps");
  const uint64_t count = vm.get(list, vm.either({"GrowableArrayBase::_len", "GenericGrowableArray::_len"}));
  expect(count < 16, "the list of code heaps");
  std::vector<Address> heaps;
  for (uint64_t index = 0; index < count; ++index)
    heaps.push_back(vm.word(vm.get(list, "GrowableArray<int>::_data") + index * word_size));
  return heaps;
}

// A map has a byte for each segment of the heap, which says how many segments to go back towards its block's first.
std::optional<Address> blob_in_heap(const Vm& vm, Address heap, Address pc) {
  const Address memory = heap + vm.offset("CodeHeap::_memory");
  const Address low = vm.get(memory, "VirtualSpace::_low");
  if (pc < low || pc >= vm.get(memory, "VirtualSpace::_high")) return std::nullopt;
  const Address map = vm.get(heap + vm.offset("CodeHeap::_segmap"), "VirtualSpace::_low");
  const uint64_t shift = vm.get(heap, "CodeHeap::_log2_segment_size") % 64;
  constexpr uint64_t free_segment = 0xFF;
  constexpr int most_hops = 10'000;
  uint64_t segment = (pc - low) >> shift;
  for (int hops = 0; const uint64_t back = vm.integer(map + segment, 1); ++hops) {
    if (back == free_segment || back > segment || hops > most_hops) return std::nullopt;
    segment -= back;
  }
  const Address block = low + (segment << shift);
  if (vm.get(block, "HeapBlock::Header::_used") == 0) return std::nullopt;
  return block + vm.size_of("HeapBlock");
}

Blob read_blob(const Vm& vm, Address address) {
  Blob blob{address, vm.text(vm.get(address, "CodeBlob::_name"))};
  blob.code = vm.has("CodeBlob::_code_begin") ? vm.get(address, "CodeBlob::_code_begin")
                                              : address + vm.get(address, "CodeBlob::_code_offset");
  // Both are negative where they do not apply.
  blob.frame_bytes = std::max(0, static_cast<int32_t>(vm.get(address, "CodeBlob::_frame_size"))) * word_size;
  blob.frame_complete =
      blob.code + std::max<int>(0, static_cast<int16_t>(vm.get(address, "CodeBlob::_frame_complete_offset")));
  return blob;
}

}  // namespace

std::optional<Blob> find_blob(const Vm& vm, Address pc) {
  for (const Address heap : code_heaps(vm)) {
    const auto address = blob_in_heap(vm, heap, pc);
    if (address && pc - *address < vm.get(*address, "CodeBlob::_size")) return read_blob(vm, *address);
  }
  return std::nullopt;
}

std::string stub_name(const Vm& vm, Address entry) {
  // JDK 8 and 25 leave most stubs out of their tables. Several names can share a stub, and the shortest is the
  // plainest.
  std::string best;
  const auto consider = [&](std::string_view name, Address variable) {
    if (take(name, "_") && (best.empty() || name.size() < best.size()) && vm.word(variable) == entry) best = name;
  };
  for (const std::string& field : vm.fields_of("StubRoutines")) consider(field, vm.offset("StubRoutines::" + field));
  for (const auto& [symbol, variable] : vm.symbols()) {
    std::string_view name = symbol;
    const auto length = take(name, "_ZN12StubRoutines") ? take_integer(name) : std::nullopt;
    if (drop_suffix(name, "E") && length == name.size()) consider(name, variable);
  }
  return best;
}

std::string interpreter_code(const Vm& vm, uint8_t bytecode) {
  const Address queue = vm.get_static("AbstractInterpreter::_code");
  const Address buffer = vm.get(queue, "StubQueue::_stub_buffer");
  constexpr int most_codelets = 1000;
  Address codelet = buffer + vm.get(queue, "StubQueue::_queue_begin");
  const Address end = buffer + vm.get(queue, "StubQueue::_queue_end");
  for (int count = 0; codelet < end && count < most_codelets; ++count) {
    const uint64_t size = vm.get(codelet, "InterpreterCodelet::_size");
    if (vm.get(codelet, "InterpreterCodelet::_bytecode") == bytecode) return vm.bytes(codelet, size);
    codelet += size;
  }
  return {};
}

Nmethod::Nmethod(const Vm& vm, Blob blob) : vm_(vm), blob_(std::move(blob)) {
  const auto field = [&](std::string_view name) { return vm.get(blob_.address, name); };
  const auto between = [&](Address from, Address to) { return vm.bytes(from, to - from); };
  std::string metadata;
  if (vm.has("nmethod::_immutable_data")) {
    // JDK 25 keeps these tables outside the code cache. The data of a JVMCI compiler follows the metadata.
    const Address fixed = field("nmethod::_immutable_data");
    const Address scopes = fixed + field("nmethod::_scopes_data_offset");
    read_scope_offsets(between(fixed + field("nmethod::_scopes_pcs_offset"), scopes));
    scopes_ = between(scopes, fixed + field("nmethod::_immutable_data_size"));
    const Address changing = field("CodeBlob::_mutable_data");
    metadata =
        between(changing + field("CodeBlob::_relocation_size"), changing + field("CodeBlob::_mutable_data_size"));
  } else {
    const Address scopes = vm.has("nmethod::_scopes_data_begin")
                               ? field("nmethod::_scopes_data_begin")
                               : blob_.address + field("nmethod::_scopes_data_offset");
    const Address descriptors = blob_.address + field("nmethod::_scopes_pcs_offset");
    metadata = between(blob_.address + field("nmethod::_metadata_offset"), scopes);
    scopes_ = between(scopes, descriptors);
    read_scope_offsets(between(descriptors, blob_.address + field("nmethod::_dependencies_offset")));
  }
  for (Cursor in(metadata, ByteOrder::little); in.remaining() >= word_size;) metadata_.push_back(in.u64());
}

void Nmethod::read_scope_offsets(std::string_view descriptors) {
  const uint64_t size = vm_.size_of("PcDesc");
  const uint64_t pc = vm_.offset("PcDesc::_pc_offset");
  const uint64_t scope = vm_.offset("PcDesc::_scope_decode_offset");
  expect(size > 0, "the size of a PcDesc");
  for (Cursor in(descriptors, ByteOrder::little); in.remaining() >= size; in.take(size)) {
    if (const uint32_t offset = in.ahead(scope).u32()) scope_offsets_[blob_.code + in.ahead(pc).u32()] = offset;
  }
}

PackedNumbers Nmethod::numbers_at(uint32_t offset) const {
  expect(offset < scopes_.size(), "a scope");
  return {std::string_view(scopes_).substr(offset), vm_.release()};
}

void Nmethod::for_each_scope(Address pc, const std::function<void(PackedNumbers&)>& visit) const {
  constexpr size_t deepest = 1000;
  const uint32_t* innermost = find_in(scope_offsets_, pc);
  size_t depth = 0;
  for (uint32_t offset = innermost == nullptr ? 0 : *innermost; offset != 0;) {
    PackedNumbers in = numbers_at(offset);
    offset = in.next();
    visit(in);
    expect(in.ok() && ++depth < deepest, "a scope");
  }
}

// The number of the method in the metadata comes first, and then the bci plus one.
Position Nmethod::position_at(Address pc) const {
  Position position;
  for_each_scope(pc, [&](PackedNumbers& in) {
    const uint32_t method = in.next();
    expect(method > 0 && method <= metadata_.size(), "a scope");
    position.insert(position.begin(), {metadata_[method - 1], static_cast<Bci>(in.next() - 1)});
  });
  return position;
}

// After those come the offsets of the lists of locals, of operands and of monitors.
std::vector<ScopeSlots> Nmethod::slots_at(Address pc) const {
  std::vector<ScopeSlots> scopes;
  for_each_scope(pc, [&](PackedNumbers& in) {
    in.next();
    in.next();
    ScopeSlots& slots = scopes.emplace_back();
    read_slots(in.next(), false, slots.values);
    read_slots(in.next(), false, slots.values);
    read_slots(in.next(), true, slots.monitors);
  });
  return scopes;
}

void Nmethod::read_slots(uint32_t offset, bool are_monitors, std::vector<Slot>& slots) const {
  if (offset == 0) return;
  PackedNumbers in = numbers_at(offset);
  for (uint32_t count = in.next(); count > 0 && in.ok(); --count) {
    // A monitor is the place of its lock, its object, and whether it was done away with.
    if (are_monitors) in.next();
    const auto slot = read_value(in);
    if ((!are_monitors || in.byte() == 0) && slot) slots.push_back(*slot);
  }
  expect(in.ok(), "a list of values");
}

// Nothing for what is not a reference. An object that was never allocated is only mentioned here, by its number.
std::optional<Slot> Nmethod::read_value(PackedNumbers& in) const {
  enum Tag : uint32_t { location, constant_int, constant_object, constant_long, constant_double, mention = 6 };
  const uint32_t tag = in.next();
  expect(tag <= constant_double || tag == mention, "a value");
  const uint64_t number = in.next();
  if (tag == constant_long || tag == constant_double) in.next();
  if (tag == constant_object && number > 0) {
    const uint64_t table = vm_.get(blob_.address, vm_.either({"nmethod::_oops_offset", "CodeBlob::_data_offset"}));
    return Slot{Slot::Kind::constant, blob_.address + table + (number - 1) * word_size};
  }
  const auto constant = [&](std::string_view name) { return static_cast<uint64_t>(vm_.constant(name)); };
  const uint64_t type = number & constant("Location::TYPE_MASK");
  const bool is_narrow = type == constant("Location::narrowoop");
  if (tag != location || (!is_narrow && type != constant("Location::oop"))) return std::nullopt;
  const uint64_t index = number >> constant("Location::OFFSET_SHIFT") % 32;
  return (number & constant("Location::WHERE_MASK")) != 0 ? Slot{Slot::Kind::in_register, index, is_narrow}
                                                          : Slot{Slot::Kind::on_stack, 4 * index, is_narrow};
}

}  // namespace culprit::hotspot
