#include "heap/root_paths.h"

#include <algorithm>

namespace culprit {

RootPaths::RootPaths(const HeapGraph& graph, Through through, HashSet<ObjectId> barred)
    : graph_(graph),
      barred_(std::move(barred)),
      weak_slots_(graph.types.size(), UINT32_MAX),
      reached_(*graph.workspace, graph.root() / 32 + 1),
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
  if (object == no_object || is_reached(object)) return;
  reached_[object / 32] |= 1U << (object % 32);
  queue_[queued_++] = {object, from};
}

void RootPaths::expand(uint32_t place) {
  const ObjectId object = queue_[place].object;
  const TypeLayout& layout = graph_.layout_of(object);
  if (!barred_.empty() && barred_.contains(object)) return;
  std::span<const ObjectId> targets = graph_.references(object);
  if (layout.shape == Shape::thread) {
    threads_left_.push_back(place);
    targets = targets.first(layout.slots);
  }
  const uint32_t weak_slot = weak_slots_[graph_.object_types[object]];
  for (size_t slot = 0; slot < targets.size(); ++slot) {
    if (slot != weak_slot) add(targets[slot], place);
  }
  add(layout.class_object, place);
}

bool RootPaths::reaches(ObjectId object) {
  while (!is_reached(object)) {
    if (expanded_ < queued_) {
      expand(expanded_++);
      continue;
    }
    if (threads_left_.empty()) return false;
    for (const uint32_t place : std::exchange(threads_left_, {})) {
      for (const ObjectId local : graph_.references(queue_[place].object)) add(local, place);
    }
  }
  return true;
}

std::vector<ObjectId> RootPaths::path_to(ObjectId object) {
  if (!reaches(object)) return {};
  uint32_t place = queued_ - 1;
  while (queue_[place].object != object) --place;
  std::vector<ObjectId> path;
  for (; place != 0; place = queue_[place].from) path.push_back(queue_[place].object);
  std::ranges::reverse(path);
  return path;
}

}  // namespace culprit
