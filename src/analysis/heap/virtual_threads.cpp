#include "analysis/heap/virtual_threads.h"

#include "analysis/memory_facts.h"
#include "base/scan.h"

namespace culprit {
namespace {

// The numbers change with the JDK, but its constants are in the dump.
Symbol state_name(const HeapType& thread_class, std::optional<int64_t> state) {
  for (const Field& constant : thread_class.statics) {
    if (constant.kind == ValueKind::int32 && static_cast<int64_t>(constant.value) == state &&
        !contains(constant.name.view(), "MODE"))
      return constant.name;
  }
  return {};
}

// Within the JDK's continuation, future and adapters.
ObjectId task_of(const HeapGraph& graph, ObjectId object) {
  constexpr int most_wrappers = 8;
  for (int step = 0; step < most_wrappers && is_jdk_class(graph.type_of(object).name.view()); ++step) {
    ObjectId inner = no_object;
    for (const char* field : {"cont", "target", "val$task", "callable", "task"})
      inner = inner != no_object ? inner : graph.follow(object, field);
    if (inner == no_object) break;
    object = inner;
  }
  return object;
}

}  // namespace

std::vector<AlikeVirtualThreads> virtual_threads_in(const HeapDump& dump) {
  const HeapGraph& graph = dump.graph;
  const std::vector<ObjectId> threads = dump.instances_of("java.lang.VirtualThread");
  const ObjectContents contents = dump.read(threads);
  Groups<std::tuple<Symbol, Symbol, Symbol>, AlikeVirtualThreads> groups;
  for (const ObjectId thread : threads) {
    const ObjectId blocker = graph.follow(thread, "parkBlocker");
    const AlikeVirtualThreads one{.state = state_name(graph.type_of(thread), contents.integer(thread, "state")),
                                  .task = graph.type_of(task_of(graph, thread)).name,
                                  .blocker = blocker != no_object ? graph.type_of(blocker).name : Symbol(),
                                  .example = thread};
    AlikeVirtualThreads& group = groups[{one.state, one.task, one.blocker}];
    if (group.count == 0) group = one;
    ++group.count;
    group.bytes += dump.tree.retained_bytes(thread);
  }
  std::vector<AlikeVirtualThreads> all;
  for (const auto& entry : groups) all.push_back(entry.second);
  std::ranges::stable_sort(all, std::greater(), &AlikeVirtualThreads::count);
  return all;
}

OmittedFrames omitted_frames_in(const HeapDump& dump) {
  const HeapGraph& graph = dump.graph;
  const size_t listed = static_cast<size_t>(std::ranges::count(dump.threads.threads, true, &Thread::is_virtual));
  uint64_t threads = 0;
  uint64_t stacks = 0;
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    if (graph.types[type].name.view() == "java.lang.VirtualThread") threads += dump.tree.census()[type].instances;
    if (graph.types[type].name.view() == "jdk.internal.vm.StackChunk") stacks += dump.tree.census()[type].instances;
  }
  constexpr uint64_t fewest_threads = 100;
  if (std::min(threads, stacks) < fewest_threads + 2 * listed) return {};
  std::vector<ElementCount> counts(graph.types.size());
  std::vector<ObjectId> examples(graph.types.size());
  for (ObjectId object = 1; object < graph.root(); ++object) {
    const TypeId type = graph.object_types[object];
    // The collector fills its gaps with arrays.
    if (dump.tree.is_reachable(object) || type == class_type ||
        graph.types[type].name.view().starts_with("jdk.internal.vm.Filler"))
      continue;
    counts[type].add({type, 1, graph.shallow_bytes(object)});
    examples[type] = object;
  }
  counts = largest_first(dump.graph, counts);
  return {std::min(threads, stacks) - listed, counts, counts.empty() ? no_object : examples[counts.front().type]};
}

}  // namespace culprit
