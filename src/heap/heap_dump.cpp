#include "heap/heap_dump.h"

namespace culprit {

std::vector<ObjectId> HeapDump::instances_of(std::string_view class_name) const {
  std::vector<uint8_t> is_wanted(graph.types.size());
  uint64_t count = 0;
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    is_wanted[type] = tree.census()[type].instances > 0 && graph.extends(type, class_name) ? 1 : 0;
    count += is_wanted[type] * tree.census()[type].instances;
  }
  std::vector<ObjectId> objects;
  const std::span<const TypeId> types = graph.object_types.all();
  for (auto at = types.begin(); objects.size() < count; ++at) {
    at = std::find_if(at, types.end(), [&](TypeId type) { return is_wanted[type] != 0; });
    if (const auto object = static_cast<ObjectId>(at - types.begin()); tree.is_reachable(object))
      objects.push_back(object);
  }
  return objects;
}

std::optional<ThreadIndex> HeapDump::thread_index(ObjectId object) const {
  const ThreadIndex* index = find_in(thread_indexes, object);
  return index != nullptr ? std::optional(*index) : std::nullopt;
}

}  // namespace culprit
