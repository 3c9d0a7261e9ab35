#include "analysis/heap/waste.h"

namespace culprit {
namespace {

// What one pass over all objects finds.
struct Owned {
  std::vector<bool> is_text;  // by object: an array that a string alone refers to
  uint64_t string_bytes = 0;
  Waste empty{"empty collections"};
  Waste sparse{"sparse collections"};

  void add_table(const HeapGraph& graph, ObjectId array) {
    const uint64_t length = graph.length_of(array);
    const uint64_t used = graph.references(array).size();
    constexpr uint64_t usual_capacity = 16;
    if (length == 0 || (used > 0 && (length <= usual_capacity || 4 * used >= length))) return;
    Waste& waste = used == 0 ? empty : sparse;
    ++waste.objects;
    waste.bytes += used == 0 ? graph.shallow_bytes(array) : (length - used) * graph.format.reference_bytes;
  }
};

Owned find_owned_arrays(const HeapDump& dump) {
  const HeapGraph& graph = dump.graph;
  Owned owned{std::vector<bool>(graph.root())};
  enum class Role : uint8_t { none, string, collection };
  std::vector<Role> roles(graph.types.size());
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    const std::string_view name = graph.types[type].name.view();
    if (name.starts_with("java.util.") && !name.ends_with("Node") && !name.ends_with("Entry") &&
        graph.layouts[type].shape == Shape::instance)
      roles[type] = Role::collection;
    if (name != "java.lang.String") continue;
    roles[type] = Role::string;
    owned.string_bytes = graph.layouts[type].bytes;
  }
  for (ObjectId object = 1; object < graph.root(); ++object) {
    const Role role = roles[graph.object_types[object]];
    if (role == Role::none || !dump.tree.is_reachable(object)) continue;
    dump.tree.for_each_child(graph, object, [&](ObjectId child) {
      if (role == Role::string) owned.is_text[child] = true;
      if (role == Role::collection && graph.layout_of(child).shape == Shape::object_array)
        owned.add_table(graph, child);
    });
  }
  return owned;
}

// A sample misses the copies whose twins lie outside it, so its estimate is low.
Waste duplicate_strings(const HeapDump& dump, const Owned& owned, bool is_exact) {
  HashSet<size_t> seen;
  Waste waste{"duplicate strings"};
  constexpr uint64_t sample_bytes = uint64_t{16} << 20U;
  const double share =
      dump.contents->sample(is_exact ? UINT64_MAX : sample_bytes, [&](ObjectId object, std::string_view bytes) {
        if (!owned.is_text[object] || bytes.size() == longest_contents || seen.insert(TextHash()(bytes)).second) return;
        ++waste.objects;
        waste.bytes += owned.string_bytes + dump.graph.shallow_bytes(object);
      });
  const auto scaled = [&](uint64_t figure) { return static_cast<uint64_t>(static_cast<double>(figure) / share); };
  return {waste.kind, scaled(waste.objects), scaled(waste.bytes), share < 1};
}

Waste boxed_numbers(const HeapDump& dump) {
  Waste waste{"boxed numbers"};
  for (TypeId type = 0; type < dump.graph.types.size(); ++type) {
    const HeapType& box = dump.graph.types[type];
    if (!box.name.view().starts_with("java.lang.") || box.fields.size() != 1 ||
        dump.graph.types[box.super].name.view() != "java.lang.Number")
      continue;
    const TypeCensus& census = dump.tree.census()[type];
    waste.objects += census.instances;
    waste.bytes += census.bytes - census.instances * size_of(box.fields.front().kind, 0);
  }
  return waste;
}

// Only the buffer that owns the memory has a cleaner. A mapped file takes none.
Waste direct_buffers(const HeapDump& dump) {
  std::vector<ObjectId> buffers = dump.instances_of("java.nio.DirectByteBuffer");
  std::erase_if(buffers, [&](ObjectId buffer) {
    return dump.graph.follow(buffer, "cleaner") == no_object || dump.graph.follow(buffer, "fd") != no_object;
  });
  const ObjectContents contents = dump.read(buffers);
  Waste waste{.kind = "direct buffers", .objects = buffers.size(), .is_on_heap = false};
  for (const ObjectId buffer : buffers)
    waste.bytes += static_cast<uint32_t>(contents.integer(buffer, "capacity").value_or(0));
  return waste;
}

}  // namespace

std::vector<Waste> waste_in(const HeapDump& dump, bool is_exact) {
  const Owned owned = find_owned_arrays(dump);
  std::vector<Waste> all{duplicate_strings(dump, owned, is_exact), owned.empty, owned.sparse, boxed_numbers(dump),
                         direct_buffers(dump)};
  std::erase_if(all, [](const Waste& waste) { return waste.objects == 0; });
  std::ranges::stable_sort(all, std::greater(), &Waste::bytes);
  return all;
}

}  // namespace culprit
