#include "testing/fake_heap.h"

namespace culprit {
namespace {

std::vector<std::string> pairs_in(FakeHeap& heap, FakeHeap::Address collection) {
  heap.set_static("Main", "IT", collection);
  return heap_rows(heap.file(), "elements", {"key", "value"}, "Main.IT");
}

}  // namespace

TEST(HeapTables, PairsKeysWithValuesEvenIfOneIsNull) {
  FakeHeap heap;
  heap.define("java/util/AbstractSet");
  heap.define("java/util/HashSet", {"map"}, "java/util/AbstractSet");
  heap.define("java/util/HashMap", {"table"});
  heap.define("java/util/HashMap$Node", {"next", "value", "key"});
  const auto last = heap.make("java/util/HashMap$Node", {0, heap.string("2"), heap.string("b")});
  const auto map = heap.make("java/util/HashMap", {heap.make("java/util/HashMap$Node", {last, 0, heap.string("a")})});
  EXPECT_THAT(pairs_in(heap, map), ElementsAre(R"("a"|null)", R"("b"|"2")"));
  heap.set_static("Main", "SET", heap.make("java/util/HashSet", {map}));
  EXPECT_THAT(heap_rows(heap.file(), "elements", {"key", "value"}, "Main.SET"), ElementsAre(R"(-|"a")", R"(-|"b")"));
}

TEST(HeapTables, ListsATreeInOrder) {
  FakeHeap heap;
  heap.define("java/util/TreeMap", {"root"});
  heap.define("java/util/TreeMap$Entry", {"key", "value", "left", "right"});
  const auto entry = [&](const char* key, FakeHeap::Address left = 0, FakeHeap::Address right = 0) {
    return heap.make("java/util/TreeMap$Entry", {heap.string(key), 0, left, right});
  };
  EXPECT_THAT(pairs_in(heap, heap.make("java/util/TreeMap", {entry("b", entry("a"), entry("c"))})),
              ElementsAre(R"("a"|null)", R"("b"|null)", R"("c"|null)"));
}

TEST(HeapTables, PairsAFlatTableOnlyIfNoValueIsMissing) {
  for (const uint64_t size : {1, 2}) {
    FakeHeap heap;
    heap.define("java/util/IdentityHashMap", {"table", "int size"});
    const auto rows = pairs_in(
        heap, heap.make("java/util/IdentityHashMap", {heap.array({heap.string("a"), heap.string("b")}), size}));
    EXPECT_EQ(rows,
              (size == 1 ? std::vector<std::string>{R"("a"|"b")"} : std::vector<std::string>{R"(-|"a")", R"(-|"b")"}));
  }
}

TEST(HeapTables, GivesTheValueOfAThreadLocalInEachThread) {
  FakeHeap heap;
  heap.define("java/lang/ThreadLocal");
  heap.define("java/lang/ThreadLocal$SuppliedThreadLocal", {"supplier"}, "java/lang/ThreadLocal");
  heap.define("java/lang/ThreadLocal$ThreadLocalMap", {"table"});
  heap.define("java/lang/ThreadLocal$ThreadLocalMap$Entry", {"value"}, "java/lang/ref/Reference");
  const auto variable = heap.make("java/lang/ThreadLocal$SuppliedThreadLocal", {heap.string("no element")});
  const auto entry = [&](const char* value, FakeHeap::Address key) {
    return heap.make("java/lang/ThreadLocal$ThreadLocalMap$Entry", {heap.string(value), key});
  };
  const auto table = heap.array({entry("other", heap.make("java/lang/ThreadLocal")), entry("mine", variable)});
  heap.set(heap.thread("exec-1", 0), 4, heap.make("java/lang/ThreadLocal$ThreadLocalMap", {table}));
  EXPECT_THAT(pairs_in(heap, variable), ElementsAre(R"(exec-1|"mine")"));
}

TEST(HeapTables, GroupsAlikeLoadersWithTheirStatics) {
  FakeHeap heap;
  heap.define("com/shop/PluginLoader", {}, "java/lang/ClassLoader");
  std::vector<FakeHeap::Address> plugins;
  for (int count = 0; count < 5; ++count) {
    heap.define("com/plugin/Main", {}, "java/lang/Object", heap.make("com/shop/PluginLoader"));
    heap.set_static("com/plugin/Main", "TABLE", heap.bytes(std::string(20 << 10U, 'x')));
    plugins.push_back(heap.make("com/plugin/Main"));
  }
  heap.set_static("com/shop/Bus", "PLUGINS", heap.list(plugins));
  EXPECT_THAT(heap_rows(heap.file(), "loaders", {"loaders", "class", "retained_bytes", "pin"}),
              ElementsAre(HasSubstr("1|(boot)"), "5|com.shop.PluginLoader|100 KiB|Bus.PLUGINS"));
}

TEST(HeapTables, AFrameHoldsOnlyWhatIsItsThreadsAlone) {
  FakeHeap heap;
  const auto shared = heap.bytes(std::string(90 << 10U, 'x'));
  heap.set_static("com/shop/Main", "TABLE", shared);
  heap.thread("exec-1", 0, {"com/shop/Export.run"}, {shared, heap.bytes(std::string(20 << 10U, 'x'))});
  EXPECT_THAT(heap_rows(heap.file(), "threads", {"frames"}), ElementsAre(testing::EndsWith(", 20 KiB")));
}

TEST(HeapTables, GroupsVirtualThreadsThatHaveNoStack) {
  FakeHeap heap;
  heap.define("java/lang/VirtualThread", {"cont", "int state"}, "java/lang/Thread");
  heap.define("jdk/internal/vm/Continuation", {"target"});
  heap.define("com/shop/Request");
  heap.set_static("java/lang/VirtualThread", "int RUNNING", 2);
  heap.set_static("java/lang/VirtualThread", "int PARKED", 4);
  std::vector<FakeHeap::Address> threads;
  for (const uint64_t state : {2, 4, 4})
    threads.push_back(heap.make("java/lang/VirtualThread",
                                {heap.make("jdk/internal/vm/Continuation", {heap.make("com/shop/Request")}), state}));
  heap.set_static("com/shop/Web", "THREADS", heap.list(threads));
  EXPECT_THAT(heap_rows(heap.file(), "virtual", {"threads", "state", "task"}),
              ElementsAre("2|PARKED|com.shop.Request", "1|RUNNING|com.shop.Request"));
}

TEST(HeapTables, LeavesOutThePoliciesOfALibrarysCache) {
  FakeHeap heap;
  heap.define("com/shop/Weigher");
  heap.define("com/google/common/cache/LocalCache", {"weigher", "segments"});
  heap.define("com/google/common/cache/LocalCache$StrongEntry", {"key", "valueReference"});
  heap.define("com/google/common/cache/LocalCache$StrongValueReference", {"referent"});
  const auto value = heap.make("com/google/common/cache/LocalCache$StrongValueReference", {heap.string("1")});
  const auto entry = heap.make("com/google/common/cache/LocalCache$StrongEntry", {heap.string("a"), value});
  EXPECT_THAT(pairs_in(heap, heap.make("com/google/common/cache/LocalCache",
                                       {heap.make("com/shop/Weigher"), heap.array({entry})})),
              ElementsAre(R"("a"|"1")"));
}

}  // namespace culprit
