#include "capture/hotspot/frame_values.h"

#include <algorithm>

namespace culprit::hotspot {

const std::vector<ScopeSlots>& FrameValues::slots_of(const Site& site) {
  if (const auto* known = find_in(slots_, &site)) return *known;
  return slots_.emplace(&site, site.code->slots_at(site.pc)).first->second;
}

const OopMap& FrameValues::map_at(const Blob& blob, Address pc) {
  if (const OopMap* known = find_in(maps_, pc)) return *known;
  return maps_.emplace(pc, oop_map_at(vm_, blob, pc)).first->second;
}

// Compiled code keeps nothing in registers across a call but in rbp, unless it calls a stub that saves them all.
Address FrameValues::value_in(const Activation& activation, const Slot& slot) {
  constexpr uint64_t rbp = 10;
  if (slot.kind == Slot::Kind::in_register && slot.where == rbp)
    return objects_.target_of(activation.at.fp, slot.is_narrow);
  Address place = slot.where + (slot.kind == Slot::Kind::on_stack ? activation.at.sp : 0);
  if (slot.kind == Slot::Kind::in_register) {
    const auto& stub = activation.stub;
    const auto blob = stub ? find_blob(vm_, stub->pc) : std::nullopt;
    const uint64_t* saved = stub && blob ? find_in(map_at(*blob, stub->pc).saved_registers, slot.where) : nullptr;
    if (!stub || saved == nullptr) return 0;
    place = stub->sp + *saved;
  }
  return objects_.target_of(vm_.integer(place, slot.is_narrow ? 4 : word_size), slot.is_narrow);
}

std::vector<HeldObject> FrameValues::monitors(const Walk& walk) {
  std::vector<HeldObject> found;
  for (size_t index = 0; index < walk.activations.size(); ++index) {
    const Activation& activation = walk.activations[index];
    if (activation.site->code == nullptr) {
      const InterpretedFrame frame{vm_, activation.at.fp};
      // Each is a word of the JVM's, and then the object. A frame that is still being built has none.
      const uint64_t count = (frame.monitors_end() - frame.monitors()) / word_size;
      constexpr uint64_t most_words = 2000;
      const std::vector<uint64_t> words = vm_.words(frame.monitors(), count < most_words ? count : 0);
      for (size_t word = 1; word < words.size(); word += 2)
        found.push_back({objects_.target_of(words[word], false), index});
      continue;
    }
    const std::vector<ScopeSlots>& scopes = slots_of(*activation.site);
    for (size_t inlined = 0; inlined < scopes.size(); ++inlined) {
      for (auto slot = scopes[inlined].monitors.rbegin(); slot != scopes[inlined].monitors.rend(); ++slot)
        found.push_back({value_in(activation, *slot), index, inlined});
    }
  }
  std::erase_if(found, [](const HeldObject& held) { return held.object == 0; });
  return found;
}

void FrameValues::add_guesses(std::span<const uint64_t> words, size_t activation,
                              std::vector<HeldObject>& found) const {
  for (const uint64_t word : words) {
    found.push_back({word, activation, 0, true});
    if (const auto& narrow = objects_.format().references) {
      found.push_back({narrow->expand(static_cast<uint32_t>(word)), activation, 0, true});
      found.push_back({narrow->expand(word >> 32U), activation, 0, true});
    }
  }
}

void FrameValues::add_interpreted(const Walk& walk, size_t index, std::vector<HeldObject>& found) {
  const Activation& activation = walk.activations[index];
  const InterpretedFrame frame{vm_, activation.at.fp};
  const auto [method, bci] = activation.site->position.front();
  const uint64_t count = size_of_locals(vm_, method);
  const auto [known, is_new] = reference_locals_.try_emplace(activation.site);
  if (is_new) {
    known->second =
        reference_locals(bytecodes_of(vm_, method), bci,
                         reference_parameters(signature_of(vm_, method), is_static_method(vm_, method), count));
  }
  // A frame that runs has gone on from the bytecode that it last noted.
  const std::optional<std::vector<bool>>& references = index == 0 && walk.is_running ? std::nullopt : known->second;
  for (uint64_t local = 0; local < count; ++local) {
    if (!references || (*references)[local])
      found.push_back({vm_.word(frame.locals() - local * word_size), index, 0, !references});
  }
  // The arguments of a call belong to the callee, and the collector lets them go stale.
  Address operands = activation.at.sp;
  if (index > 0) {
    const Activation& callee = walk.activations[index - 1];
    const Address last = frame.last_operand();
    operands =
        last == 0 ? frame.monitors() : last + size_of_parameters(vm_, callee.site->position.front().method) * word_size;
  }
  constexpr uint64_t most_operands = 1U << 16U;
  if (const uint64_t size = (frame.monitors() - operands) / word_size; size < most_operands) {
    for (const uint64_t word : vm_.words(operands, size)) found.push_back({word, index, 0, true});
  }
}

void FrameValues::add_compiled(const Walk& walk, size_t index, std::vector<HeldObject>& found) {
  const Activation& activation = walk.activations[index];
  const Site& site = *activation.site;
  const Blob& blob = site.code->blob();
  if (index == 0 && walk.is_running)
    return add_guesses(vm_.words(activation.at.sp, blob.frame_bytes / word_size), 0, found);
  const auto first = std::ssize(found);
  const std::vector<ScopeSlots>& scopes = slots_of(site);
  for (size_t inlined = 0; inlined < scopes.size(); ++inlined) {
    for (const Slot& slot : scopes[inlined].values) found.push_back({value_in(activation, slot), index, inlined});
  }
  // The rest are a native method's arguments, and the fields of objects that were never allocated.
  for (const Slot& slot : map_at(blob, site.pc).references) {
    const Address object = value_in(activation, slot);
    if (std::none_of(found.begin() + first, found.end(), [&](const HeldObject& held) { return held.object == object; }))
      found.push_back({object, index, site.position.size() - 1});
  }
}

std::vector<HeldObject> FrameValues::references(const Walk& walk) {
  std::vector<HeldObject> found = monitors(walk);
  for (size_t index = 0; index < walk.activations.size(); ++index)
    walk.activations[index].site->code == nullptr ? add_interpreted(walk, index, found)
                                                  : add_compiled(walk, index, found);
  std::erase_if(found, [](const HeldObject& held) { return held.object == 0; });
  return found;
}

}  // namespace culprit::hotspot
