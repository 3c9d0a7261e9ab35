#include "heap/root_paths.h"

#include <algorithm>

namespace culprit {

RootPaths::RootPaths(const HeapGraph& graph, Through through, HashSet<ObjectId> barred)
    : graph_(graph),
      barred_(std::move(barred)),
      weak_slots_(graph.types.size(), UINT32_MAX),
      is_reached_(*graph.workspace, graph.links.size()),
      is_expected_(*graph.workspace, graph.links.size()),
      queue_(*graph.workspace, graph.links.size()) {
  for (TypeId type = 0; through == Through::strong_references && type < graph.types.size(); ++type) {
    constexpr std::string_view reference_class = "java.lang.ref.Reference";
    const auto referent =
        graph.extends(type, reference_class) ? graph.find_field(type, "referent", reference_class) : std::nullopt;
    if (referent) weak_slots_[type] = referent->slot;
  }
  add(graph.root(), 0);
}

void RootPaths::add(ObjectId object, uint32_t from) {
  if (object == no_object || is_reached_[object]) return;
  is_reached_.set(object);
  if (is_expected_[object]) expected_places_[object] = queued_;
  queue_[queued_++] = {object, from};
}

void RootPaths::expand(uint32_t place) {
  const ObjectId object = queue_[place].object;
  const TypeLayout& layout = graph_.layout_of(object);
  if (!barred_.empty() && barred_.contains(object)) return;
  if (layout.shape == Shape::thread) return threads_left_.push_back(place);
  const std::span<const ObjectId> targets = graph_.references(object);
  const uint32_t weak_slot = weak_slots_[graph_.object_types[object]];
  for (size_t slot = 0; slot < targets.size(); ++slot) {
    if (slot != weak_slot) add(targets[slot], place);
  }
  add(layout.class_object, place);
}

// Takes the fields of the threads that were met, or else one more local of each. False if nothing is left.
bool RootPaths::enter_threads() {
  if (threads_left_.empty()) {
    std::erase_if(frames_left_, [](const Frames& frames) { return frames.locals.empty(); });
    for (Frames& frames : frames_left_) {
      add(frames.locals.back(), frames.place);
      frames.locals = frames.locals.first(frames.locals.size() - 1);
    }
  }
  for (const uint32_t place : std::exchange(threads_left_, {})) {
    const TypeLayout& layout = graph_.layout_of(queue_[place].object);
    const std::span<const ObjectId> targets = graph_.references(queue_[place].object);
    for (const ObjectId target : targets.first(layout.slots)) add(target, place);
    add(layout.class_object, place);
    frames_left_.push_back({place, targets.subspan(layout.slots)});
  }
  return !frames_left_.empty();
}

bool RootPaths::reaches(ObjectId object) {
  while (!is_reached_[object]) {
    if (expanded_ < queued_) {
      expand(expanded_++);
    } else if (!enter_threads()) {
      return false;
    }
  }
  return true;
}

std::vector<ObjectId> RootPaths::path_to(ObjectId object) {
  if (!reaches(object)) return {};
  const uint32_t* known = find_in(expected_places_, object);
  uint32_t place = known != nullptr ? *known : queued_ - 1;
  while (queue_[place].object != object) --place;
  std::vector<ObjectId> path;
  for (; place != 0; place = queue_[place].from) path.push_back(queue_[place].object);
  std::ranges::reverse(path);
  return path;
}

}  // namespace culprit
