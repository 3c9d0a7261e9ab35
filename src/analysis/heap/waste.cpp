#include "analysis/heap/waste.h"

#include "base/parallel.h"

namespace culprit {
namespace {

struct SpareRoom {
  Waste empty{"empty collections"};
  Waste sparse{"sparse collections"};

  void add_table(const HeapGraph& graph, ObjectId array) {
    if (graph.layout_of(array).shape != Shape::object_array) return;
    const uint64_t length = graph.length_of(array);
    const uint64_t used = graph.references(array).size();
    constexpr uint64_t usual_capacity = 16;
    if (length == 0 || (used > 0 && (length <= usual_capacity || 4 * used >= length))) return;
    Waste& waste = used == 0 ? empty : sparse;
    ++waste.objects;
    waste.bytes += used == 0 ? graph.shallow_bytes(array) : (length - used) * graph.format.reference_bytes;
  }
  void add(const SpareRoom& other) {
    empty = {empty.kind, empty.objects + other.empty.objects, empty.bytes + other.empty.bytes};
    sparse = {sparse.kind, sparse.objects + other.sparse.objects, sparse.bytes + other.sparse.bytes};
  }
};

// What one pass over all objects finds.
struct Owned {
  std::vector<uint64_t> text_bits;  // by object: an array that a string alone refers to
  uint64_t string_bytes = 0;
  SpareRoom room;

  [[nodiscard]] bool is_text(ObjectId object) const { return (text_bits[object / 64] >> (object % 64) & 1U) != 0; }
};

// Sets bits from one of several threads. Neighbours share a word, and so one atomic operation.
class BitWriter {
 public:
  explicit BitWriter(std::span<uint64_t> words) : words_(words) {}

  void set(size_t bit) {
    if (bit / 64 != word_) flush();
    word_ = bit / 64;
    bits_ |= uint64_t{1} << (bit % 64);
  }
  void flush() { std::atomic_ref(words_[word_]).fetch_or(std::exchange(bits_, 0), std::memory_order_relaxed); }

 private:
  std::span<uint64_t> words_;
  size_t word_ = 0;
  uint64_t bits_ = 0;
};

Owned find_owned_arrays(const HeapDump& dump, size_t jobs) {
  const HeapGraph& graph = dump.graph;
  Owned owned{std::vector<uint64_t>(graph.root() / 64 + 1)};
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
  constexpr size_t part_objects = size_t{1} << 20U;
  std::vector<SpareRoom> rooms(graph.root() / part_objects + 1);
  parallel_for(rooms.size(), jobs, [&](size_t part) {
    BitWriter texts(owned.text_bits);
    SpareRoom room;
    const size_t end = std::min<size_t>((part + 1) * part_objects, graph.root());
    for (auto object = static_cast<ObjectId>(part * part_objects); object < end; ++object) {
      const Role role = roles[graph.object_types[object]];
      if (role == Role::none || !dump.tree.is_reachable(object)) continue;
      dump.tree.for_each_child(graph, object, [&](ObjectId child) {
        role == Role::string ? texts.set(child) : room.add_table(graph, child);
      });
    }
    texts.flush();
    rooms[part] = room;
  });
  for (const SpareRoom& room : rooms) owned.room.add(room);
  return owned;
}

// A sample misses the copies whose twins lie outside it, so its estimate is low.
Waste duplicate_strings(const HeapDump& dump, const Owned& owned, bool is_exact) {
  HashSet<size_t> seen;
  Waste waste{"duplicate strings"};
  constexpr uint64_t sample_bytes = uint64_t{16} << 20U;
  const double share =
      dump.contents->sample(is_exact ? UINT64_MAX : sample_bytes, [&](ObjectId object, std::string_view bytes) {
        if (!owned.is_text(object) || bytes.size() == longest_contents || seen.insert(TextHash()(bytes)).second) return;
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

std::vector<Waste> waste_in(const HeapDump& dump, bool is_exact, size_t jobs) {
  const Owned owned = find_owned_arrays(dump, jobs);
  std::vector<Waste> all{duplicate_strings(dump, owned, is_exact), owned.room.empty, owned.room.sparse,
                         boxed_numbers(dump), direct_buffers(dump)};
  std::erase_if(all, [](const Waste& waste) { return waste.objects == 0; });
  std::ranges::stable_sort(all, std::greater(), &Waste::bytes);
  return all;
}

}  // namespace culprit
