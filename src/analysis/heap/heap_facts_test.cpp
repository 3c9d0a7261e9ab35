#include <fmt/core.h>

#include "testing/fake_gc.h"
#include "testing/fake_heap.h"

namespace culprit {

TEST(HeapFacts, ALoneDumpNamesItsLargestHoardAsARemark) {
  const Examined examined = examine_heap(shop_heap(1000).file());
  EXPECT_THAT(examined.alarms(), IsEmpty());
  EXPECT_EQ(examined.first().title, "`Baskets.OPEN` holds 1,004 KiB, 77% of the live heap, in 1,000 `Basket` objects");
}

TEST(HeapFacts, ASecondDumpBlamesWhatGrewAndNotWhatIsLargest) {
  const Examined examined(
      {{"b.hprof", shop_heap(20).file(1'900'000'000)}, {"a.hprof", shop_heap(200).file(1'900'003'600)}});
  EXPECT_THAT(examined.alarms(), ElementsAre("memory-leak"));
  EXPECT_EQ(examined.blamed(), "com.shop.Baskets.OPEN\ncom.shop.Basket\n");
}

TEST(HeapFacts, DumpsOfTwoRunsShowNoGrowth) {
  const auto dump_of_run = [](int baskets, uint64_t run) {
    FakeHeap heap = shop_heap(baskets);
    heap.set(heap.thread("Reference Handler", 0), 3, run);
    return heap.file(1'900'000'000 + baskets);
  };
  EXPECT_THAT(Examined({{"a.hprof", dump_of_run(20, 8)}, {"b.hprof", dump_of_run(200, 8)}}).alarms(),
              ElementsAre("memory-leak"));
  EXPECT_THAT(Examined({{"a.hprof", dump_of_run(20, 8)}, {"b.hprof", dump_of_run(200, 16)}}).alarms(), IsEmpty());
}

TEST(HeapFacts, AnOutOfMemoryDumpNamesTheHoardAndTheAllocation) {
  FakeHeap heap = shop_heap(1000);
  heap.thread("exec-7", 0, {"java/lang/OutOfMemoryError.<init>", "java/util/Arrays.copyOf", "com/shop/Cart.add"});
  EXPECT_THAT(examine_heap(heap.file()).alarms(), ElementsAre("out-of-memory")) << "so little fills no usual heap";
  const Examined examined({{"heap.hprof", heap.file()}, {"flags.txt", "-XX:MaxHeapSize=1500000\n"}});
  ASSERT_THAT(examined.alarms(), ElementsAre("memory-leak > out-of-memory"));
  const auto& citations = examined.report.chains[0][1].finding.citations;
  EXPECT_THAT(citations.front().quote.text, HasSubstr("exec-7"));
  EXPECT_THAT(citations.back().quote.text, HasSubstr("com.shop.Cart.add"));
}

TEST(HeapFacts, FoldsAChainAndLooksPastALocal) {
  FakeHeap heap;
  heap.define("com/shop/Event", {"previous"});
  FakeHeap::Address latest = 0;
  for (int count = 0; count < 20'000; ++count) latest = heap.make("com/shop/Event", {latest});
  heap.define("com/shop/Audit", {"latest"});
  const auto audit = heap.make("com/shop/Audit", {latest});
  heap.set_static("com/shop/Main", "AUDIT", audit);
  heap.thread("main", 0, {"com/shop/Main.main"}, {audit});
  EXPECT_THAT(
      examine_heap(heap.file()).first().title,
      testing::AllOf(HasSubstr("`Audit.latest`, under `Main.AUDIT`, holds"), HasSubstr("20,000 `Event` objects")));
}

TEST(HeapFacts, CountsOnlyTheFinalizersThatAreQueued) {
  const auto examine = [](int queued) {
    FakeHeap heap;
    heap.define("java/lang/ref/Finalizer", {"next"}, "java/lang/ref/Reference");
    heap.define("java/lang/ref/ReferenceQueue", {"head"});
    heap.define("com/shop/Client");
    FakeHeap::Address registered = 0;
    FakeHeap::Address head = 0;
    for (int count = 0; count < 3000; ++count) {
      registered =
          heap.make("java/lang/ref/Finalizer", {registered, heap.make("com/shop/Client"), count < queued ? head : 0});
      if (count < queued) head = registered;
    }
    heap.set_static("java/lang/ref/Finalizer", "unfinalized", registered);
    heap.set_static("java/lang/ref/Finalizer", "queue", heap.make("java/lang/ref/ReferenceQueue", {head}));
    return Examined({{"heap.hprof", heap.file()}, {"gc.log", gc_banner("Parallel") + spiral(1, 60)}});
  };
  EXPECT_THAT(examine(2000).first().title, HasSubstr("2,000 `Client` objects wait"));
  EXPECT_THAT(examine(0).alarms(), ElementsAre("gc-thrash"));
}

TEST(HeapFacts, GivesTheReferenceThatPinsLoaders) {
  FakeHeap heap = shop_heap(1);
  heap.define("com/shop/PluginLoader", {}, "java/lang/ClassLoader");
  std::vector<FakeHeap::Address> listeners;
  for (int count = 0; count < 5; ++count) {
    heap.define("com/plugin/Listener", {}, "java/lang/Object", heap.make("com/shop/PluginLoader"));
    listeners.push_back(heap.make("com/plugin/Listener"));
  }
  heap.set_static("com/shop/Bus", "LISTENERS", heap.list(listeners));
  const Examined examined({{"heap.hprof", heap.file()}, {"out.log", "java.lang.OutOfMemoryError: Metaspace\n"}});
  EXPECT_THAT(examined.alarms(), ElementsAre("classloader-leak > out-of-memory"));
  EXPECT_EQ(examined.first().title, "5 alike `PluginLoader` loaders cannot be unloaded, pinned by `Bus.LISTENERS`");
}

TEST(HeapFacts, FindsExecutorsThatOnlyTheirThreadsKnow) {
  const auto alarms = [](bool are_kept) {
    FakeHeap heap;
    heap.define("java/util/concurrent/ThreadPoolExecutor", {"workers"});
    heap.define("java/util/concurrent/ThreadPoolExecutor$Worker", {"this$0"});
    std::vector<FakeHeap::Address> executors;
    for (int count = 0; count < 25; ++count) {
      executors.push_back(heap.make("java/util/concurrent/ThreadPoolExecutor"));
      for (const int worker : {1, 2})
        heap.thread(fmt::format("{}-{}", std::string(count + 1, 'a'), worker),
                    heap.make("java/util/concurrent/ThreadPoolExecutor$Worker", {executors.back()}));
    }
    if (are_kept) heap.set_static("com/shop/Tenants", "EXECUTORS", heap.list(executors));
    return examine_heap(heap.file()).alarms();
  };
  EXPECT_THAT(alarms(false), ElementsAre("thread-leak"));
  EXPECT_THAT(alarms(true), IsEmpty());
}

TEST(HeapFacts, NamesAThreadLocalAndAnExecutorsQueue) {
  FakeHeap heap;
  heap.define("java/lang/ThreadLocal");
  heap.define("java/lang/ThreadLocal$ThreadLocalMap$Entry", {"value"}, "java/lang/ref/Reference");
  heap.define("java/util/concurrent/ThreadPoolExecutor", {"workQueue"});
  const auto key = heap.make("java/lang/ThreadLocal");
  heap.set_static("com/shop/Web", "CONTEXT", key);
  heap.thread("exec-1",
              heap.make("java/lang/ThreadLocal$ThreadLocalMap$Entry", {heap.bytes(std::string(50'000, 'x')), key}));
  EXPECT_THAT(examine_heap(heap.file()).first().title, HasSubstr("`Web.CONTEXT` holds"));
  heap.thread("exec-2", heap.make("java/util/concurrent/ThreadPoolExecutor",
                                  {heap.list({heap.bytes(std::string(90'000, 'x'))})}));
  EXPECT_THAT(examine_heap(heap.file()).first().title, HasSubstr("`ThreadPoolExecutor.workQueue` holds"));
}

TEST(HeapFacts, CountsWaste) {
  FakeHeap heap;
  std::vector<FakeHeap::Address> mostly_null(100);
  mostly_null[0] = heap.string("other");
  heap.set_static("Main", "ALL",
                  heap.list({heap.string("same"), heap.string("same"), heap.string("same"), heap.list({0, 0}),
                             heap.list(mostly_null)}));
  const Examined examined = examine_heap(heap.file());
  std::vector<std::string> rows;
  for (const Waste& waste : waste_in(heap_in(examined), true))
    rows.push_back(fmt::format("{} {} {}", waste.kind, waste.objects, waste.bytes));
  EXPECT_THAT(rows, ElementsAre("sparse collections 1 396", "duplicate strings 2 80", "empty collections 1 24"));
}

TEST(HeapFacts, CountsTheActionsInACleanersQueue) {
  const auto examine = [](int queued) {
    FakeHeap heap;
    heap.define("jdk/internal/ref/CleanerImpl", {"queue", "list"});
    heap.define("jdk/internal/ref/CleanerImpl$PhantomCleanableRef", {"action", "next"}, "java/lang/ref/Reference");
    heap.define("java/lang/ref/ReferenceQueue", {"head"});
    heap.define("com/shop/Release");
    FakeHeap::Address registered = 0;
    FakeHeap::Address head = 0;
    for (int count = 0; count < 25'000; ++count) {
      registered = heap.make("jdk/internal/ref/CleanerImpl$PhantomCleanableRef",
                             {heap.make("com/shop/Release"), registered, 0, count < queued ? head : 0});
      if (count < queued) head = registered;
    }
    heap.add_root(
        heap.make("jdk/internal/ref/CleanerImpl", {heap.make("java/lang/ref/ReferenceQueue", {head}), registered}));
    return examine_heap(heap.file());
  };
  EXPECT_EQ(examine(21'000).first().title, "21,000 `Release` actions wait for the one cleaner thread");
  EXPECT_THAT(examine(10).alarms(), IsEmpty());
}

TEST(HeapFacts, NamesEachPinOfStoppedLoadersByWhatCanBeCleared) {
  FakeHeap heap;
  const auto stopped = heap.make("java/lang/Object");
  heap.set_static("org/apache/catalina/LifecycleState", "STOPPED", stopped);
  heap.define("WebLoader", {"state", "classes"}, "java/lang/ClassLoader");
  const auto deploy = [&] {
    const auto loader = heap.make("WebLoader", {stopped});
    heap.set(loader, 1, heap.define("com/shop/Context", {}, "java/lang/Object", loader));
    return loader;
  };
  constexpr size_t context_loader_field = 5;
  for (const char* name : {"Timer-1", "Timer-2"}) heap.set(heap.thread(name, 0), context_loader_field, deploy());
  const auto hook = heap.make("java/lang/Thread");
  heap.set(hook, context_loader_field, deploy());
  heap.set_static("java/lang/ApplicationShutdownHooks", "hooks", heap.list({hook}));
  deploy();
  heap.define("java/lang/ThreadLocal");
  heap.define("java/lang/ThreadLocal$ThreadLocalMap$Entry", {"value"}, "java/lang/ref/Reference");
  const auto key = heap.make("java/lang/ThreadLocal");
  heap.set_static("com/shop/Context", "CURRENT", key);
  heap.set(heap.thread("exec", 0), 4,
           heap.make("java/lang/ThreadLocal$ThreadLocalMap$Entry", {heap.make("com/shop/Context"), key}));
  const Examined examined = examine_heap(heap.file());
  EXPECT_EQ(examined.first().title,
            "4 stopped `WebLoader` loaders cannot be unloaded, pinned by thread `Timer-1` and 2 other references");
  EXPECT_EQ(examined.blamed(),
            "WebLoader\nTimer-1\njava.lang.ApplicationShutdownHooks.hooks\ncom.shop.Context.CURRENT\n");
}

}  // namespace culprit
