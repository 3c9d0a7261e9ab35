#include "analysis/heap/piles.h"

#include "analysis/heap/links.h"

namespace culprit {
namespace {

class PileFinder {
 public:
  PileFinder(const HeapDump& dump, const Containers& containers, uint64_t least_bytes)
      : graph_(dump.graph), tree_(dump.tree), containers_(containers), least_bytes_(least_bytes) {}

  std::vector<Pile> find() && {
    descend(graph_.root(), false);
    std::ranges::stable_sort(piles_, std::greater(), &Pile::bytes);
    return std::move(piles_);
  }

 private:
  static constexpr size_t deepest = 64;

  void descend(ObjectId object, bool is_in_loader) {
    owners_.push_back(object);
    const bool is_loader = graph_.extends(graph_.object_types[object], "java.lang.ClassLoader");
    // A loader's list of classes dominates what those classes share.
    for (const ObjectId child : divide(object, containers_.has(object) && !is_in_loader))
      descend(child, is_loader ? child == graph_.follow(object, "classes") : is_in_loader && containers_.has(object));
    owners_.pop_back();
  }

  // Adds the piles that lie right here, and returns the children that are large enough to hold one.
  std::vector<ObjectId> divide(ObjectId object, bool is_container) {
    std::vector<ObjectId> large;
    std::vector<ObjectId> small;
    tree_.for_each_child(graph_, object, [&](ObjectId child) {
      (tree_.retained_bytes(child) >= least_bytes_ ? large : small).push_back(child);
    });
    Pile whole{{owners_}, {object}, tree_.retained_bytes(object)};
    for (const ObjectId child : large) {
      if (graph_.object_types[child] == graph_.object_types[object] && can_be_node(child)) whole.next = child;
    }
    if (whole.next == no_object && !containers_.has(object)) whole.node_types = node_types_from(object);
    if (!whole.node_types.empty()) whole.next = heaviest_child(object);
    constexpr size_t alike = 4;
    if (whole.next != no_object || owners_.size() > deepest || (is_container && large.size() >= alike) ||
        (large.empty() && small.empty())) {
      if (object != graph_.root()) add(std::move(whole));
      return {};
    }
    const uint64_t bytes = is_container ? graph_.shallow_bytes(object) + bytes_of(small) : 0;
    is_container ? add({{owners_}, std::move(small), bytes}) : add_by_class(small);
    return large;
  }

  [[nodiscard]] bool can_be_node(ObjectId object) const {
    const Shape shape = graph_.layout_of(object).shape;
    return object != no_object && (shape == Shape::instance || shape == Shape::object_array) &&
           !graph_.extends(graph_.object_types[object], "java.lang.ClassLoader");
  }

  [[nodiscard]] ObjectId heaviest_child(ObjectId object) const {
    ObjectId heaviest = no_object;
    tree_.for_each_child(graph_, object, [&](ObjectId child) {
      if (tree_.retained_bytes(child) > tree_.retained_bytes(heaviest)) heaviest = child;
    });
    return heaviest;
  }

  // A home-made tree or lazy list: the object's class comes back every few steps, until the weight has spread out.
  [[nodiscard]] std::vector<TypeId> node_types_from(ObjectId top) const {
    constexpr size_t longest_cycle = 5;
    std::vector<TypeId> types;
    size_t last_seen = 0;
    for (ObjectId object = top; can_be_node(object) && types.size() <= last_seen + longest_cycle;
         object = heaviest_child(object)) {
      if (graph_.object_types[object] == graph_.object_types[top]) {
        last_seen = types.size();
        if (last_seen >= deepest || 2 * tree_.retained_bytes(object) < tree_.retained_bytes(top))
          return std::cmp_equal(std::ranges::count(types, types.front()), types.size()) ? std::vector<TypeId>() : types;
      }
      types.push_back(graph_.object_types[object]);
    }
    return {};
  }

  // Objects with several owners lie high in the tree, under whatever dominates all of those.
  void add_by_class(const std::vector<ObjectId>& objects) {
    Groups<TypeId, std::vector<ObjectId>> by_type;
    for (const ObjectId object : objects) by_type[graph_.object_types[object]].push_back(object);
    for (auto& [type, members] : by_type) {
      Pile pile{.bytes = bytes_of(members), .is_by_class = true};
      if (type == class_type || pile.bytes < least_bytes_) continue;
      constexpr size_t samples = 7;
      for (const ObjectId member : spread_by_weight(members, samples)) pile.landmarks.push_back(landmark_in(member));
      pile.members = std::move(members);
      add(std::move(pile));
    }
  }

  // Threads hoard through a `ThreadLocal` or a frame.
  [[nodiscard]] Pile::Landmark landmark_in(ObjectId object) const {
    Pile::Landmark landmark = owners_;
    landmark.push_back(object);
    constexpr int steps_to_an_entry = 3;
    for (int step = 0; step < steps_to_an_entry; ++step) {
      const std::string_view name = graph_.type_of(object).name.view();
      const bool is_on_the_way =
          graph_.layout_of(object).shape == Shape::thread ||
          (name.starts_with("java.lang.ThreadLocal$ThreadLocalMap") && name != thread_local_entry);
      std::vector<ObjectId> children;
      if (is_on_the_way) tree_.for_each_child(graph_, object, [&](ObjectId child) { children.push_back(child); });
      const ObjectId middle = children.empty() ? no_object : spread_by_weight(children, 1).front();
      if (2 * tree_.retained_bytes(middle) < tree_.retained_bytes(object)) break;
      landmark.push_back(object = middle);
    }
    return landmark;
  }

  // So many objects, each of which stands for an equal share of the bytes. A large one may come several times.
  [[nodiscard]] std::vector<ObjectId> spread_by_weight(const std::vector<ObjectId>& all, size_t count) const {
    constexpr size_t most_sampled = 10'000;
    std::vector<ObjectId> objects;
    for (size_t index = 0; index < all.size(); index += all.size() / most_sampled + 1) objects.push_back(all[index]);
    std::ranges::stable_sort(objects, std::greater(), [&](ObjectId object) { return tree_.retained_bytes(object); });
    const uint64_t bytes = bytes_of(objects);
    std::vector<ObjectId> chosen;
    uint64_t so_far = 0;
    for (const ObjectId object : objects) {
      so_far += tree_.retained_bytes(object);
      while (chosen.size() < count && 2 * count * so_far >= (2 * chosen.size() + 1) * bytes) chosen.push_back(object);
    }
    return chosen;
  }

  [[nodiscard]] uint64_t bytes_of(const std::vector<ObjectId>& objects) const {
    uint64_t bytes = 0;
    for (const ObjectId object : objects) bytes += tree_.retained_bytes(object);
    return bytes;
  }

  void add(Pile pile) {
    if (pile.bytes >= least_bytes_) piles_.push_back(std::move(pile));
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  const Containers& containers_;
  uint64_t least_bytes_;
  std::vector<ObjectId> owners_;
  std::vector<Pile> piles_;
};

}  // namespace

std::vector<Pile> piles_in(const HeapDump& dump, const Containers& containers, uint64_t least_bytes) {
  return PileFinder(dump, containers, least_bytes).find();
}

}  // namespace culprit
