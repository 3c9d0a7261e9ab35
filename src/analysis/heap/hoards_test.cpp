#include <fmt/core.h>

#include "testing/fake_heap.h"

namespace culprit {
namespace {

using Addresses = std::vector<FakeHeap::Address>;
constexpr size_t thread_locals_field = 4;

FakeHeap::Address kilobyte(FakeHeap& heap) { return heap.bytes(std::string(1008, 'x')); }

Addresses kilobytes(FakeHeap& heap, size_t count) {
  Addresses arrays(count);
  for (auto& array : arrays) array = kilobyte(heap);
  return arrays;
}

// With a log that makes the largest hoard a cause, so that it has culprits.
Examined examine_full_heap(const FakeHeap& heap) {
  return Examined({{"heap.hprof", heap.file()},
                   {"flags.txt", "-XX:MaxHeapSize=200000\n"},
                   {"out.log", "java.lang.OutOfMemoryError: Java heap space\n"}});
}

}  // namespace

TEST(Hoards, AThreadLocalThatPointsAtTheServerIsInnocent) {
  FakeHeap heap;
  heap.define("java/lang/ThreadLocal");
  heap.define("java/lang/ThreadLocal$ThreadLocalMap$Entry", {"value"}, "java/lang/ref/Reference");
  heap.define("com/shop/Site", {"visits"});
  const auto key = heap.make("java/lang/ThreadLocal");
  heap.set_static("com/shop/Web", "CURRENT", key);
  const auto site = heap.make("com/shop/Site", {heap.list(kilobytes(heap, 200))});
  heap.set(heap.thread("exec-1", 0), thread_locals_field,
           heap.make("java/lang/ThreadLocal$ThreadLocalMap$Entry", {site, key}));
  EXPECT_EQ(examine_full_heap(heap).blamed(), "com.shop.Web.CURRENT\n");
  heap.thread("main", 0, {"com/shop/Main.main"}, {site});
  EXPECT_EQ(examine_full_heap(heap).blamed(), "com.shop.Site.visits\n");
}

TEST(Hoards, ARegistryThatOnlyLeadsThereIsInnocent) {
  FakeHeap heap;
  heap.define("com/shop/Site", {"visits"});
  const auto site = heap.make("com/shop/Site", {heap.list(kilobytes(heap, 200))});
  heap.set_static("com/shop/Beans", "ALL", heap.list({site}));
  EXPECT_EQ(examine_full_heap(heap).blamed(), "com.shop.Site.visits\ncom.shop.Beans.ALL\n");
  heap.thread("acceptor", site);
  const Examined shared = examine_full_heap(heap);
  EXPECT_EQ(shared.blamed(), "com.shop.Site.visits\n");
  EXPECT_EQ(shared.first().citations.at(0).quote.text, "Beans.ALL -> ArrayList -> Site.visits -> ArrayList");
}

TEST(Hoards, NamesTheMethodWhoseLocalsHoldIt) {
  FakeHeap heap;
  const auto export_in = [&](const std::string& thread, size_t rows) {
    heap.thread(thread, 0, {"java/lang/Thread.sleep", "com/shop/Export.run"}, {heap.list(kilobytes(heap, rows))});
  };
  export_in("batch", 200);
  const Examined one = examine_full_heap(heap);
  EXPECT_THAT(one.first().title, HasSubstr("a local of `Export.run` in thread `batch` holds 201 KiB"));
  EXPECT_EQ(one.blamed(), "com.shop.Export.run\nbatch\n");
  export_in("web", 100);
  const Examined two = examine_full_heap(heap);
  EXPECT_THAT(two.first().title, HasSubstr("the locals of `Export.run` in 2 threads hold 301 KiB"));
  EXPECT_EQ(two.blamed(), "com.shop.Export.run\n");
}

TEST(Hoards, OneOwnerOfSharedObjectsDoesNotStandForAll) {
  FakeHeap heap;
  for (int owner = 0; owner < 100; ++owner) {
    const auto shared = kilobyte(heap);
    heap.set_static(fmt::format("com/shop/Page{}", owner), "TEXT", shared);
    heap.set_static(fmt::format("com/shop/Mail{}", owner), "TEXT", shared);
  }
  EXPECT_THAT(examine_heap(heap.file()).first().title, HasSubstr("100 `byte[]` objects hold 100 KiB"));
}

TEST(Hoards, CountsTheLeavesOfAHomeMadeTree) {
  FakeHeap heap;
  heap.define("com/shop/Branch", {"children"});
  heap.define("com/shop/Leaf", {"data"});
  const auto branch = [&](const auto& make_child) {
    Addresses children(8);
    for (auto& child : children) child = make_child();
    return heap.make("com/shop/Branch", {heap.array(children)});
  };
  const auto leaf = [&] { return heap.make("com/shop/Leaf", {kilobyte(heap)}); };
  heap.set_static("com/shop/Store", "ROOT", branch([&] { return branch([&] { return branch(leaf); }); }));
  EXPECT_THAT(heap_rows(heap.file(), "holders", {"holder", "elements", "element_class"}),
              ElementsAre("com.shop.Store.ROOT|512|com.shop.Leaf"));
}

TEST(Hoards, ANestedScopeIsNoTree) {
  FakeHeap heap;
  heap.define("com/shop/Scope", {"inner", "values"});
  const auto inner = heap.make("com/shop/Scope", {0, heap.list(kilobytes(heap, 200))});
  heap.set_static("com/shop/Main", "TOP", heap.make("com/shop/Scope", {heap.list({inner})}));
  EXPECT_THAT(heap_rows(heap.file(), "holders", {"holder", "elements"}), ElementsAre("com.shop.Scope.values|200"));
}

TEST(Hoards, AChainWhoseHeadIsCutOffIsNamedByItsLink) {
  FakeHeap heap;
  heap.define("com/shop/Event", {"previous"});
  FakeHeap::Address latest = 0;
  for (int count = 0; count < 5000; ++count) latest = heap.make("com/shop/Event", {latest});
  heap.set_static("com/shop/Audit", "LATEST", latest);
  const std::string file = heap.file();
  EXPECT_THAT(examine_heap(file.substr(0, file.size() - 10'000)).first().title, HasSubstr("`Event.previous` holds"));
}

TEST(Hoards, NamesAGlobalReferenceOfNativeCode) {
  FakeHeap heap;
  heap.add_native_root(heap.list(kilobytes(heap, 200)));
  EXPECT_THAT(examine_heap(heap.file()).first().title, HasSubstr("a JNI global reference holds 201 KiB"));
}

TEST(Hoards, ALongPathKeepsItsEndInANarrowColumn) {
  FakeHeap heap;
  auto object = heap.list(kilobytes(heap, 200));
  for (const char* layer : {"Manager", "Context", "Host", "Engine", "Service", "Server"}) {
    heap.define(fmt::format("com/shop/{}", layer), {"contents"});
    object = heap.make(fmt::format("com/shop/{}", layer), {object});
  }
  heap.set_static("com/shop/Main", "SERVER", object);
  EXPECT_EQ(examine_heap(heap.file()).first().citations.at(0).quote.brief,
            "Main.SERVER -> ... -> Host.contents -> Context.contents -> Manager.contents");
}

TEST(Hoards, WhatOmittedFramesMayHoldIsAnUpperBound) {
  const auto title = [](size_t count) {
    FakeHeap heap;
    heap.define("jdk/internal/vm/StackChunk");
    heap.define("java/lang/VirtualThread", {"cont"}, "java/lang/Thread");
    Addresses threads(count);
    for (auto& thread : threads)
      thread = heap.make("java/lang/VirtualThread", {heap.make("jdk/internal/vm/StackChunk")});
    heap.set_static("com/shop/Web", "THREADS", heap.list(threads));
    kilobytes(heap, 200);
    return examine_heap(heap.file()).first().title;
  };
  EXPECT_EQ(title(200),
            "the frames of 200 virtual threads, which the dump omits, hold up to 200 KiB, in 200 `byte[]` objects");
  EXPECT_THAT(title(20), HasSubstr("`Web.THREADS` holds"));
}

TEST(Hoards, KnowsCachesThatEvict) {
  const auto evicts = [](const auto& make_cache) {
    FakeHeap heap;
    heap.set_static("com/shop/Prices", "CACHE", make_cache(heap));
    return examine_heap(heap.file()).first().title.ends_with("it is a cache that evicts");
  };
  for (const int most : {-1, 500}) {
    EXPECT_EQ(most > 0, evicts([&](FakeHeap& heap) {
                heap.define("com/google/common/cache/LocalCache", {"segments", "int maxWeight"});
                heap.define("com/google/common/cache/LocalCache$LocalManualCache", {"localCache"});
                const auto cache = heap.make("com/google/common/cache/LocalCache",
                                             {heap.array(kilobytes(heap, 200)), static_cast<uint64_t>(most)});
                return heap.make("com/google/common/cache/LocalCache$LocalManualCache", {cache});
              }));
  }
  EXPECT_TRUE(evicts([](FakeHeap& heap) {
    heap.define("java/lang/ref/SoftReference", {}, "java/lang/ref/Reference");
    Addresses values = kilobytes(heap, 200);
    for (auto& value : values) value = heap.make("java/lang/ref/SoftReference", {value});
    return heap.list(values);
  }));
}

TEST(Hoards, CountsNodesThatHoldNothing) {
  FakeHeap heap;
  heap.define("java/util/concurrent/FutureTask", {"callable"});
  Addresses cancelled(5000);
  for (auto& task : cancelled) task = heap.make("java/util/concurrent/FutureTask");
  heap.set_static("com/shop/Timeouts", "QUEUE", heap.list(cancelled));
  EXPECT_THAT(examine_heap(heap.file()).first().title, testing::EndsWith("in 5,000 `FutureTask` objects"));
}

TEST(Hoards, CountsTheCopiesOfAClassTogether) {
  FakeHeap heap;
  Addresses scripts(300);
  for (auto& script : scripts) {
    heap.define("com/shop/Script", {"code"}, "java/lang/Object", heap.make("java/lang/ClassLoader"));
    script = heap.make("com/shop/Script", {kilobyte(heap)});
  }
  heap.set_static("com/shop/Rules", "ALL", heap.list(scripts));
  EXPECT_THAT(heap_rows(heap.file(), "holders", {"elements", "element_class"}), ElementsAre("300|com.shop.Script"));
}

}  // namespace culprit
