#include <random>

#include "heap/radix_sort.h"
#include "heap/root_paths.h"
#include "testing/fake_heap.h"

namespace culprit {
namespace {

// Mostly near neighbours, which makes deep trees, with some edges to anywhere.
std::string random_heap(unsigned seed) {
  std::mt19937 chance(seed);
  FakeHeap heap;
  std::vector<FakeHeap::Address> objects;
  for (unsigned count = 5 + chance() % 50; count > 0; --count) {
    if (objects.empty() || chance() % 12 == 0)
      heap.define("Node", {"a", "b", "c"}, "java/lang/Object",
                  objects.empty() ? 0 : objects[chance() % objects.size()]);
    objects.push_back(heap.make("Node"));
  }
  const unsigned density = 2 + chance() % 6;
  for (size_t index = 0; index < objects.size(); ++index) {
    for (size_t field = 0; field < 3; ++field) {
      const size_t target = chance() % 4 == 0 ? chance() : index + objects.size() + chance() % 5 - 1;
      if (chance() % 8 < density || field == 0) heap.set(objects[index], field, objects[target % objects.size()]);
    }
  }
  for (unsigned roots = 1 + chance() % 2; roots > 0; --roots) heap.add_root(objects[chance() % objects.size()]);
  return heap.file();
}

std::vector<bool> reached_without(const HeapGraph& graph, ObjectId removed) {
  std::vector<bool> is_reached(graph.root() + 1);
  for (std::vector<ObjectId> stack{graph.root()}; !stack.empty();) {
    const ObjectId object = stack.back();
    stack.pop_back();
    if (object == no_object || object == removed || is_reached[object]) continue;
    is_reached[object] = true;
    stack.push_back(graph.layout_of(object).class_object);
    std::ranges::copy(graph.references(object), std::back_inserter(stack));
  }
  return is_reached;
}

}  // namespace

TEST(DominatorTree, RetainsWhatRemovingAnObjectWouldFree) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const Examined examined = examine_heap(random_heap(seed));
    const HeapDump& dump = heap_in(examined);
    const std::vector<bool> all = reached_without(dump.graph, no_object);
    const auto top = dump.tree.joins_below(dump.graph.root());
    for (ObjectId removed = 1; removed < dump.graph.root(); ++removed) {
      const std::vector<bool> left = reached_without(dump.graph, removed);
      TypeCensus freed;
      for (ObjectId object = 1; object < dump.graph.root(); ++object) {
        if (all[object] && !left[object]) freed = {freed.instances + 1, freed.bytes + dump.graph.shallow_bytes(object)};
      }
      ASSERT_EQ(dump.tree.retained_bytes(removed), freed.bytes) << "seed " << seed << ", object " << removed;
      const auto listed = std::ranges::find(top, removed, &DominatedJoin::object);
      ASSERT_TRUE(listed == top.end() || listed->retained_objects == freed.instances) << "seed " << seed;
    }
  }
}

TEST(RootPaths, LeadThroughWeakReferencesOnlyWhenAsked) {
  FakeHeap heap;
  const auto cached = heap.bytes("x");
  heap.set_static("Cache", "LAST", heap.make("java/lang/ref/Reference", {cached}));
  const Examined examined = examine_heap(heap.file());
  const HeapGraph& graph = heap_in(examined).graph;
  EXPECT_THAT(RootPaths(graph, RootPaths::Through::strong_references).path_to(graph.addresses->find(cached)),
              IsEmpty());
  EXPECT_THAT(RootPaths(graph, RootPaths::Through::all_references).path_to(graph.addresses->find(cached)), SizeIs(3));
}

TEST(DominatorTree, IsTheSameOnSeveralThreadsAndBlocksOfMoves) {
  // Each rung is reached by two ways from the one before, and so retains all that follow.
  constexpr uint64_t rungs = 150'000;
  FakeHeap heap;
  heap.define("Rung", {"left", "right"});
  FakeHeap::Address top = 0;
  for (uint64_t count = 0; count < rungs; ++count) top = heap.make("Rung", {heap.make("Rung", {top}), top});
  heap.set_static("Ladder", "TOP", top);
  const Examined examined = examine_heap(heap.file());
  const HeapGraph& graph = heap_in(examined).graph;
  for (const size_t jobs : {1, 4}) {
    const DominatorTree tree(graph, jobs);
    ObjectId rung = graph.addresses->find(top);
    for (uint64_t left = rungs; left > 0; --left, rung = graph.references(rung)[1])
      ASSERT_EQ(tree.retained_bytes(rung), left * 2 * graph.shallow_bytes(rung)) << jobs;
  }
}

TEST(RadixSort, SortsAsComparingDoes) {
  for (const unsigned bits : {0U, 3U, 9U, 33U, 63U}) {
    std::mt19937_64 chance(bits);
    std::vector<uint64_t> keys(30'000);
    for (uint64_t& key : keys) key = (chance() & ((uint64_t{1} << bits) - 1)) >> (chance() % 4 * 8);
    std::vector<uint64_t> expected = keys;
    std::ranges::sort(expected);
    radix_sort(std::span(keys), std::identity());
    EXPECT_EQ(keys, expected) << bits;
  }
}

}  // namespace culprit
