#include "analysis/heap/hoards.h"

#include "analysis/memory_facts.h"
#include "base/scan.h"
#include "heap/root_paths.h"

namespace culprit {
namespace {

constexpr std::string_view thread_local_map = "java.lang.ThreadLocal$ThreadLocalMap";

// Siblings in the dominator tree that are small one by one.
struct Pile {
  ObjectId landmark = no_object;  // whose path names the holder
  std::vector<ObjectId> members;
  uint64_t bytes = 0;
  bool is_by_class = false;
};

class PileFinder {
 public:
  PileFinder(const HeapDump& dump, const Containers& containers)
      : graph_(dump.graph), tree_(dump.tree), containers_(containers), least_bytes_(dump.live_bytes() / 50 + 1) {}

  std::vector<Pile> find() && {
    descend(graph_.root(), 0, false);
    std::ranges::stable_sort(piles_, std::greater(), &Pile::bytes);
    return std::move(piles_);
  }

 private:
  void descend(ObjectId object, int depth, bool is_in_loader) {
    std::vector<ObjectId> large;
    std::vector<ObjectId> small;
    const TypeId type = graph_.object_types[object];
    bool is_linked = false;

    tree_.for_each_child(graph_, object, [&](ObjectId child) {
      const bool is_large = tree_.retained_bytes(child) >= least_bytes_;
      is_linked |= is_large && graph_.object_types[child] == type && type != class_type &&
                   !graph_.extends(type, "java.lang.ClassLoader");

      (is_large ? large : small).push_back(child);
    });
    constexpr int deepest = 64;
    constexpr size_t alike = 4;
    // A loader's list of classes dominates what those classes share.
    const bool is_container = containers_.has(object) && !is_in_loader;
    if (is_linked || depth == deepest || (is_container && large.size() >= alike) || (large.empty() && small.empty())) {
      return add({object, {object}, tree_.retained_bytes(object)});
    }
    is_container ? add({object, small, graph_.shallow_bytes(object) + bytes_of(small)}) : add_by_class(small);
    const bool is_loader = graph_.extends(type, "java.lang.ClassLoader");
    for (const ObjectId child : large)
      descend(child, depth + 1,
              is_loader ? child == graph_.follow(object, "classes") : is_in_loader && containers_.has(object));
  }

  // Objects with several owners lie high in the tree, under whatever dominates all of those.
  void add_by_class(const std::vector<ObjectId>& objects) {
    Groups<TypeId, std::vector<ObjectId>> by_type;
    for (const ObjectId object : objects) by_type[graph_.object_types[object]].push_back(object);
    for (auto& [type, members] : by_type) {
      const uint64_t bytes = bytes_of(members);
      if (type == class_type || bytes < least_bytes_) continue;
      const ObjectId landmark = within_thread(middle_by_weight(members));
      add({landmark, std::move(members), bytes, true});
    }
  }

  // Threads hoard through a `ThreadLocal` or a frame.
  [[nodiscard]] ObjectId within_thread(ObjectId object) const {
    constexpr int steps_to_an_entry = 3;
    for (int step = 0; step < steps_to_an_entry; ++step) {
      const std::string_view name = graph_.type_of(object).name.view();
      const bool is_on_the_way = graph_.layout_of(object).shape == Shape::thread ||
                                 (name.starts_with(thread_local_map) && !name.ends_with("$Entry"));
      std::vector<ObjectId> children;
      if (is_on_the_way) tree_.for_each_child(graph_, object, [&](ObjectId child) { children.push_back(child); });
      const ObjectId middle = children.empty() ? no_object : middle_by_weight(children);
      if (2 * tree_.retained_bytes(middle) < tree_.retained_bytes(object)) break;
      object = middle;
    }
    return object;
  }

  // Half of the bytes are in objects that are no smaller.
  [[nodiscard]] ObjectId middle_by_weight(const std::vector<ObjectId>& all) const {
    constexpr size_t most_sampled = 10'000;
    std::vector<ObjectId> objects;
    for (size_t index = 0; index < all.size(); index += all.size() / most_sampled + 1) objects.push_back(all[index]);
    std::ranges::stable_sort(objects, std::greater(), [&](ObjectId object) { return tree_.retained_bytes(object); });
    const uint64_t bytes = bytes_of(objects);
    uint64_t so_far = 0;
    return *std::ranges::find_if(
        objects, [&](ObjectId object) { return 2 * (so_far += tree_.retained_bytes(object)) >= bytes; });
  }

  [[nodiscard]] uint64_t bytes_of(const std::vector<ObjectId>& objects) const {
    uint64_t bytes = 0;
    for (const ObjectId object : objects) bytes += tree_.retained_bytes(object);
    return bytes;
  }

  void add(Pile pile) {
    if (pile.bytes >= least_bytes_ && pile.landmark != graph_.root()) piles_.push_back(std::move(pile));
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  const Containers& containers_;
  uint64_t least_bytes_;
  std::vector<Pile> piles_;
};

// The last field of the application's on the way, before the way starts to repeat itself.
Link holder_on(const std::vector<Link>& path) {
  const Link* holder = &path.front();
  bool is_own = false;
  for (const Link& link : path) {
    if (!link.is_field()) continue;
    if (link.repeats > 1 || std::ranges::count(path, link.name, &Link::name) > 1) break;
    const bool is_jdk = is_jdk_class(link.owner.view());
    if (!is_jdk || !is_own) holder = &link;
    is_own |= !is_jdk;
  }
  return *holder;
}

// The field of the `ThreadLocal` whose value the path leads to.
std::optional<Link> thread_local_on(const std::vector<ObjectId>& objects, const HeapDump& dump, RootPaths& paths) {
  const auto entry = std::ranges::find_if(objects, [&](ObjectId object) {
    const std::string_view name = dump.graph.type_of(object).name.view();
    return name.starts_with(thread_local_map) && name.ends_with("$Entry");
  });
  const ObjectId key = entry == objects.end() ? no_object : dump.graph.follow(*entry, "referent");
  if (key == no_object || !paths.reaches(key)) return std::nullopt;
  const Link field = links_of(dump, paths.path_to(key)).back();
  return field.is_field() ? std::optional(field) : std::nullopt;
}

// Of classes that take about as much, the application's says more than `String` does.
std::optional<ElementCount> main_elements(const HeapGraph& graph, const std::vector<ElementCount>& counts) {
  if (counts.empty()) return std::nullopt;
  const auto own = std::ranges::find_if(
      counts, [&](const ElementCount& count) { return !is_jdk_class(graph.types[count.type].name.view()); });
  return own != counts.end() && 4 * own->bytes >= counts.front().bytes ? *own : counts.front();
}

void sample_classes(const HeapDump& dump, std::span<const ObjectId> members, Hoard& hoard) {
  constexpr size_t most_objects = 20'000;
  std::vector<ObjectId> stack(members.begin(),
                              members.begin() + static_cast<std::ptrdiff_t>(std::min(members.size(), most_objects)));
  for (size_t seen = 0; seen < most_objects && !stack.empty(); ++seen) {
    const ObjectId object = stack.back();
    stack.pop_back();
    hoard.classes.insert(dump.graph.type_of(object).name);
    dump.tree.for_each_child(dump.graph, object, [&](ObjectId child) { stack.push_back(child); });
  }
}

bool evicts(const HeapGraph& graph, ObjectId object) {
  const std::string_view name = graph.type_of(object).name.view();
  // The only reason to extend `LinkedHashMap` is `removeEldestEntry`.
  const bool is_lru = !is_jdk_class(name) && graph.extends(graph.object_types[object], "java.util.LinkedHashMap");
  return is_lru ||
         (name.starts_with("com.github.benmanes.caffeine.") &&
          graph.extends(graph.object_types[object], "com.github.benmanes.caffeine.cache.BoundedLocalCache")) ||
         name.ends_with(".LRUMap");
}

}  // namespace

std::vector<Hoard> hoards_in(const HeapDump& dump) {
  const Containers containers(dump);
  RootPaths strong_paths(dump.graph, RootPaths::Through::strong_references);
  std::optional<RootPaths> all_paths;
  Groups<std::string, Hoard> by_holder;
  for (Pile& pile : PileFinder(dump, containers).find()) {
    const bool is_weak = !strong_paths.reaches(pile.landmark);
    if (is_weak && !all_paths) all_paths.emplace(dump.graph, RootPaths::Through::all_references);
    const std::vector<ObjectId> objects = (is_weak ? *all_paths : strong_paths).path_to(pile.landmark);
    const std::vector<Link> path = essential_links(dump, links_of(dump, objects));
    Link holder = holder_on(path);
    // One member's thread or root does not hold the others.
    const std::optional<Link> thread_local_field = thread_local_on(objects, dump, strong_paths);
    if (thread_local_field) holder = *thread_local_field;
    if (!holder.is_field() && pile.members.size() > 1 && pile.is_by_class)
      holder = {.name = describe_object(dump.graph, pile.members.front()), .repeats = pile.members.size()};
    Hoard& hoard = by_holder[holder.full_name()];
    if (hoard.path.empty()) hoard = {.holder = holder, .path = path, .is_thread_local = thread_local_field.has_value()};
    hoard.bytes += pile.bytes;
    hoard.is_weak |= (is_weak && hoard.bytes == pile.bytes) || holder.owner.view().starts_with("java.lang.ref.");
    hoard.is_cache |= std::ranges::any_of(path, [&](const Link& link) { return evicts(dump.graph, link.object); });
    sample_classes(dump, pile.members, hoard);
    const auto elements = main_elements(dump.graph, containers.count_elements(std::move(pile.members)));
    if (hoard.elements && elements && hoard.elements->type == elements->type)
      hoard.elements = {elements->type, hoard.elements->count + elements->count,
                        hoard.elements->bytes + elements->bytes};
    if (!hoard.elements) hoard.elements = elements;
  }
  std::vector<Hoard> hoards;
  for (auto& entry : by_holder) hoards.push_back(std::move(entry.second));
  std::ranges::stable_sort(hoards, std::greater(), &Hoard::bytes);
  return hoards;
}

}  // namespace culprit
