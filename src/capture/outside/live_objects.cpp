#include "capture/outside/live_objects.h"

namespace culprit::hotspot {

LiveObjects::LiveObjects(const HeapCopy& heap, const HeapClasses& classes, const ObjectFormat& format,
                         uint64_t alignment, Workspace& workspace)
    : heap_(heap),
      classes_(classes),
      format_(format),
      alignment_(alignment),
      marks_(workspace, heap.size() / 512 + 1),
      tallies_(classes.all().size() + 1) {}

// The frames follow its fields, and are followed by a bit for each place in them that a reference can have.
uint64_t LiveObjects::bytes_of_chunk(const LiveObject& chunk) const {
  const uint64_t stack_bytes = word_size * heap_.value_at<uint32_t>(chunk.offset + chunk.type->offset_of("size"));
  return chunk.type->layout.bytes + stack_bytes + (stack_bytes / format_.reference_bytes() + 63) / 64 * word_size;
}

LiveObject LiveObjects::object_at(const Place& place) const {
  const HeapClass* type = classes_.find(
      format_.class_in(heap_.value_at<uint64_t>(place.offset), heap_.value_at<uint64_t>(place.offset + word_size)));
  const uint64_t room = place.limit - place.address;
  if (type == nullptr || type->layout.bytes > room) return {};
  LiveObject object{place.address, place.offset, type, 0, type->layout.bytes};
  if (type->layout.is_array) {
    object.length = heap_.value_at<uint32_t>(place.offset + format_.header_bytes());
    object.bytes += object.length * type->layout.element_bytes;
  } else if (type->shape == HeapClass::Shape::mirror) {
    object.bytes = std::max(object.bytes, word_size * heap_.value_at<uint32_t>(place.offset + classes_.size_offset));
  } else if (type->shape == HeapClass::Shape::stack_chunk) {
    object.bytes = bytes_of_chunk(object);
  }
  object.bytes = (object.bytes + alignment_ - 1) & ~(alignment_ - 1);
  return object.bytes <= room ? object : LiveObject{};
}

std::optional<LiveObject> LiveObjects::find(Address pointer) const {
  const auto place = place_of(pointer);
  return place && is_marked(place->offset) ? std::optional(object_at(*place)) : std::nullopt;
}

[[gnu::always_inline]] inline void LiveObjects::reach(Address pointer) {
  if (pointer == 0) return;
  const auto place = place_of(pointer);
  if (!place) return void(++broken_);
  if (is_marked(place->offset)) return;
  flip_mark(place->offset);
  unscanned_.push_back(*place);
}

void LiveObjects::scan_statics(const LiveObject& mirror) {
  const HeapClass* type = classes_.find(heap_.value_at<uint64_t>(mirror.offset + classes_.class_offset));
  if (type == nullptr || live(type->mirror) != mirror.address) return;
  reach(type->constants);
  for (const HeapField& field : type->statics) {
    if (field.kind == ValueKind::reference && field.offset < mirror.bytes)
      reach(pointer_at(mirror.offset + field.offset));
  }
}

void LiveObjects::scan(const Place& place) {
  // A full collection begins by marking objects with a forwarding address of zero. Above it may lie the class.
  constexpr uint64_t below_class = (uint64_t{1} << 42U) - 1;
  has_moving_object_ |= ObjectFormat::forwarding_in(heap_.value_at<uint64_t>(place.offset) & below_class) != 0;
  const LiveObject object = object_at(place);
  if (object.type == nullptr) {
    ++broken_;
    return flip_mark(place.offset);
  }
  ++tallies_[object.type->serial].objects;
  tallies_[object.type->serial].bytes += object.bytes;
  for (const uint32_t offset : object.type->references) reach(pointer_at(place.offset + offset));
  if (object.type->shape == HeapClass::Shape::mirror) scan_statics(object);
  if (object.type->shape == HeapClass::Shape::stack_chunk) unscanned_chunks_.push_back(object);
  if (object.type->shape == HeapClass::Shape::object_array) {
    const uint64_t first = place.offset + object.type->layout.bytes;
    unscanned_elements_.push_back({first, first + object.length * format_.reference_bytes()});
  }
}

// Objects wait in a short queue while the processor fetches them, and long arrays are taken a slice at a time.
void LiveObjects::drain() {
  constexpr uint64_t slice_bytes = 4096;
  std::array<Place, 16> queue;
  for (size_t added = 0, scanned = 0;;) {
    for (; !unscanned_.empty() && added - scanned < queue.size(); unscanned_.pop_back())
      __builtin_prefetch(heap_.at((queue[added++ % queue.size()] = unscanned_.back()).offset));
    if (unscanned_.size() < queue.size() && !unscanned_elements_.empty()) {
      Elements& elements = unscanned_elements_.back();
      const uint64_t end = std::min(elements.end, elements.offset + slice_bytes);
      for (; elements.offset < end; elements.offset += format_.reference_bytes()) reach(pointer_at(elements.offset));
      if (end == elements.end) unscanned_elements_.pop_back();
    } else if (added == scanned) {
      return;
    } else {
      scan(queue[scanned++ % queue.size()]);
    }
  }
}

// Its frames are not decoded, so any word may be a pointer of either width.
void LiveObjects::add_chunk_roots(const LiveObject& chunk, std::vector<HeapRoot>& roots) const {
  const uint64_t stack = chunk.offset + chunk.type->layout.bytes;
  const auto bytes_at = [&](std::string_view field) {
    return word_size * heap_.value_at<uint32_t>(chunk.offset + chunk.type->offset_of(field));
  };
  const uint64_t size = bytes_at("size");
  const uint64_t step = format_.reference_bytes();
  for (uint64_t at = bytes_at("sp"); at < size; at += step) {
    if (format_.references) roots.push_back({.held = {.object = pointer_at(stack + at), .is_guess = true}});
    if (at % word_size == 0)
      roots.push_back({.held = {.object = heap_.value_at<uint64_t>(stack + at), .is_guess = true}});
  }
  std::erase_if(roots, [&](const HeapRoot& root) { return !place_of(root.held.object); });
}

void LiveObjects::trace(std::vector<HeapRoot>& roots) {
  for (const HeapClass* type : classes_.all()) reach(type->mirror);
  for (const HeapRoot& root : roots) reach(root.held.is_guess ? 0 : root.held.object);
  drain();
  // A wrong guess says nothing against the heap.
  const std::pair certain(broken_, has_moving_object_);
  for (size_t next = 0; next < roots.size() || !unscanned_chunks_.empty();) {
    for (; next < roots.size(); ++next) reach(roots[next].held.object);
    drain();
    for (const LiveObject& chunk : std::exchange(unscanned_chunks_, {})) {
      std::vector<HeapRoot> found;
      add_chunk_roots(chunk, found);
      roots.insert(roots.end(), found.begin(), found.end());
    }
  }
  std::tie(broken_, has_moving_object_) = certain;
  for (HeapRoot& root : roots) root.held.object = live(root.held.object);
  std::erase_if(roots, [](const HeapRoot& root) { return root.held.object == 0; });
}

}  // namespace culprit::hotspot
