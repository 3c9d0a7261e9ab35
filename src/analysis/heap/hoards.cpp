#include "analysis/heap/hoards.h"

#include "analysis/heap/piles.h"
#include "analysis/heap/virtual_threads.h"
#include "analysis/memory_facts.h"
#include "base/parallel.h"

namespace culprit {
namespace {

bool owns(ObjectId object, const Pile::Landmark& landmark) { return std::ranges::count(landmark, object) > 0; }

// The last field before the way starts to repeat itself. One of the JDK's gives way to the application's field or local
// that owns it; any other field on the way merely leads there.
Link holder_on(const std::vector<Link>& path, const Pile::Landmark& landmark) {
  const Link* holder = &path.front();
  for (const Link& link : path) {
    if (!link.is_field()) continue;
    if (link.repeats > 1 || std::ranges::count(path, link.name, &Link::name) > 1) break;
    if (link.is_own() || !holder->is_own() || !owns(holder->object, landmark)) holder = &link;
  }
  return *holder;
}

bool evicts(const HeapDump& dump, ObjectId object) {
  const std::string_view name = dump.graph.type_of(object).name.view();
  const TypeId type = dump.graph.object_types[object];
  if (dump.graph.extends(type, "com.google.common.cache.LocalCache")) {
    const ObjectContents limits = dump.read({object});
    return limits.integer(object, "maxWeight") >= 0 || limits.integer(object, "expireAfterAccessNanos") > 0 ||
           limits.integer(object, "expireAfterWriteNanos") > 0;
  }
  // The only reason to extend `LinkedHashMap` is `removeEldestEntry`.
  return (!is_jdk_class(name) && dump.graph.extends(type, "java.util.LinkedHashMap")) ||
         dump.graph.extends(type, "com.github.benmanes.caffeine.cache.BoundedLocalCache") || name.ends_with(".LRUMap");
}

// Finds whom a pile belongs to.
class PileNamer {
 public:
  PileNamer(const HeapDump& dump, std::span<const Pile> piles)
      : dump_(dump), piles_(piles), strong_paths_(paths_to_landmarks(RootPaths::Through::strong_references)) {}

  Hoard name(const Pile& pile) {
    Groups<std::string, std::vector<Hoard>> votes;
    size_t weak = 0;
    for (const Pile::Landmark& landmark : pile.landmarks) {
      Hoard hoard = name_by(landmark);
      weak += hoard.is_weak ? 1 : 0;
      votes[hoard.holder.full_name()].push_back(std::move(hoard));
    }
    auto& most = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second.size(); })->second;
    Hoard hoard = std::move(most.front());
    const ObjectId first = pile.members.empty() ? pile.landmarks.front().back() : pile.members.front();
    const bool are_several = pile.is_by_class && pile.members.size() > 1;
    const bool is_root = hoard.holder.kind == LinkKind::root;
    if (are_several && hoard.thread != nullptr && dump_.thread_index(first)) {
      hoard.thread = nullptr;
      if (hoard.holder.kind == LinkKind::local) hoard.holder.repeats = pile.members.size();
    }
    // One member's field, thread or root does not hold the others.
    if (2 * most.size() < pile.landmarks.size() || (is_root && are_several))
      return {.holder = {.name = describe_object(dump_.graph, first), .repeats = pile.members.size()},
              .path = hoard.path,
              .is_weak = 2 * weak > pile.landmarks.size()};
    const bool is_native = std::ranges::binary_search(dump_.native_roots, hoard.holder.object);
    if (is_root && hoard.holder.thread == nullptr && !is_native) hoard.holder = in_place_of_root(pile);
    return hoard;
  }

 private:
  [[nodiscard]] RootPaths paths_to_landmarks(RootPaths::Through through) const {
    RootPaths paths(dump_.graph, through);
    for (const Pile& pile : piles_) {
      for (const Pile::Landmark& landmark : pile.landmarks) paths.expect(landmark.back());
    }
    return paths;
  }

  // A bare root has no name to look for in the source.
  [[nodiscard]] Link in_place_of_root(const Pile& pile) const {
    const ObjectId top = pile.landmarks.front().back();
    Link link = pile.next != no_object ? link_between(dump_, top, pile.next) : Link();
    if (!link.is_field()) link = {.name = describe_object(dump_.graph, top)};
    link.object = top;
    return link;
  }

  Hoard name_by(const Pile::Landmark& landmark) {
    Hoard hoard{.is_weak = !strong_paths_.reaches(landmark.back())};
    if (hoard.is_weak && !all_paths_) all_paths_.emplace(paths_to_landmarks(RootPaths::Through::all_references));
    const std::vector<Link> links =
        links_of(dump_, (hoard.is_weak && all_paths_ ? *all_paths_ : strong_paths_).path_to(landmark.back()));
    hoard.path = essential_links(dump_, links);
    hoard.holder = holder_on(hoard.path, landmark);
    hoard.is_weak |= hoard.holder.owner.view().starts_with("java.lang.ref.");
    // A cache before the holder bounds the number of holders, and not what each of them holds.
    hoard.is_cache = std::any_of(std::ranges::find(links, hoard.holder.object, &Link::object), links.end(),
                                 [&](const Link& link) { return evicts(dump_, link.object); });
    const Link& start = hoard.path.front();
    // A thread or its `ThreadLocal` may only point at what the whole server shares.
    for (const ObjectId owner : landmark) {
      if (const auto index = dump_.thread_index(owner)) hoard.thread = &dump_.threads.threads[*index];
    }
    const bool is_in_thread = std::ranges::any_of(
        landmark, [&](ObjectId owner) { return dump_.graph.layout_of(owner).shape == Shape::thread; });
    if (const auto field = is_in_thread ? thread_local_on(dump_, links, strong_paths_) : std::nullopt) {
      hoard.holder = *field;
      hoard.is_thread_local = true;
      hoard.thread = nullptr;
      return hoard;
    }
    // The JDK's field says little by itself, so a name of the application's helps even if others lead there too.
    constexpr size_t near = 4;
    if (start.kind != LinkKind::root && (start.is_field() || start.is_own()) && start.name != hoard.holder.name &&
        (owns(start.object, landmark) || (start.is_own() && !hoard.holder.is_own() && hoard.path.size() <= near)))
      hoard.origin = start;
    return hoard;
  }

  const HeapDump& dump_;
  std::span<const Pile> piles_;
  RootPaths strong_paths_;
  std::optional<RootPaths> all_paths_;
};

// Of classes that take about as much, the application's says more than `String` does.
std::optional<ElementCount> main_elements(const HeapGraph& graph, const std::vector<ElementCount>& counts) {
  if (counts.empty()) return std::nullopt;
  const auto own = std::ranges::find_if(
      counts, [&](const ElementCount& count) { return !is_jdk_class(graph.types[count.type].name.view()); });
  return own != counts.end() && 4 * own->bytes >= counts.front().bytes ? *own : counts.front();
}

// Notes the classes, and whether the collector may clear most of it.
void sample_members(const HeapDump& dump, std::span<const ObjectId> members, Hoard& hoard) {
  const HeapGraph& graph = dump.graph;
  constexpr size_t most_objects = 20'000;
  std::vector<std::pair<ObjectId, bool>> stack;
  for (const ObjectId member : members.first(std::min(members.size(), most_objects))) stack.emplace_back(member, false);
  uint64_t soft_bytes = 0;
  uint64_t other_bytes = 0;
  for (size_t seen = 0; seen < most_objects && !stack.empty(); ++seen) {
    const ObjectId object = stack.back().first;
    const bool is_soft = stack.back().second;
    stack.pop_back();
    hoard.classes.insert(graph.type_of(object).name);
    // A table is as large as all its entries need, and not as the sampled ones do.
    if (is_soft || graph.layout_of(object).shape != Shape::object_array)
      (is_soft ? soft_bytes : other_bytes) += graph.shallow_bytes(object);
    const ObjectId referent = graph.extends(graph.object_types[object], "java.lang.ref.SoftReference")
                                  ? graph.follow(object, "referent")
                                  : no_object;
    dump.tree.for_each_child(graph, object,
                             [&](ObjectId child) { stack.emplace_back(child, is_soft || child == referent); });
  }
  hoard.is_cache |= soft_bytes > 2 * other_bytes;
}

// Adds a later, smaller pile of the same holder.
void merge_into(Hoard& known, const Hoard& more, const HeapGraph& graph) {
  known.bytes += more.bytes;
  known.classes.insert(more.classes.begin(), more.classes.end());
  const bool is_other_thread = known.holder.kind == LinkKind::local && known.holder.thread != more.holder.thread;
  if (is_other_thread || known.holder.kind == LinkKind::other) known.holder.repeats += more.holder.repeats;
  if (known.thread != more.thread) known.thread = nullptr;
  if (known.elements && more.elements &&
      graph.types[known.elements->type].name == graph.types[more.elements->type].name)
    known.elements->add(*more.elements);
  if (!known.elements) known.elements = more.elements;
}

Hoard unseen_hoard(const HeapDump& dump) {
  const OmittedFrames omitted = omitted_frames_in(dump);
  Hoard hoard{.holder = {.name = "java.lang.VirtualThread", .repeats = omitted.threads},
              .path = {{omitted.example, LinkKind::root, "frames that the dump omits"}},
              .elements = main_elements(dump.graph, omitted.unreached),
              .is_unseen = true};
  for (const ElementCount& count : omitted.unreached) {
    hoard.bytes += count.bytes;
    hoard.classes.insert(dump.graph.types[count.type].name);
  }
  return hoard;
}

}  // namespace

std::vector<Hoard> hoards_in(const HeapDump& dump, size_t jobs) {
  const Containers containers(dump);
  const uint64_t least_bytes = dump.live_bytes() / 50 + 1;
  const std::vector<Pile> piles = piles_in(dump, containers, least_bytes);
  std::vector<Hoard> named;
  std::vector<std::optional<ElementCount>> elements(piles.size());
  parallel_for(piles.size() + 1, jobs, [&](size_t task) {
    if (task > 0) {
      const Pile& pile = piles[task - 1];
      elements[task - 1] = main_elements(dump.graph, containers.count_elements(pile.members, pile.node_types));
      return;
    }
    PileNamer namer(dump, piles);
    for (const Pile& pile : piles) sample_members(dump, pile.members, named.emplace_back(namer.name(pile)));
  });
  Groups<std::string, Hoard> by_holder;
  for (size_t index = 0; index < piles.size(); ++index) {
    Hoard& hoard = named[index];
    hoard.bytes = piles[index].bytes;
    hoard.elements = elements[index];
    Hoard& known = by_holder[hoard.holder.full_name()];
    known.path.empty() ? void(known = std::move(hoard)) : merge_into(known, hoard, dump.graph);
  }
  std::vector<Hoard> hoards;
  for (auto& entry : by_holder) hoards.push_back(std::move(entry.second));
  if (Hoard unseen = unseen_hoard(dump); unseen.bytes >= least_bytes) hoards.push_back(std::move(unseen));
  std::ranges::stable_sort(hoards, std::greater(), &Hoard::bytes);
  return hoards;
}

}  // namespace culprit
