#include "analysis/heap/leftovers.h"

#include "base/scan.h"

namespace culprit {
namespace {

// Tomcat's loaders have a life cycle.
std::vector<ObjectId> stopped_loaders(const HeapDump& dump, const std::vector<ObjectId>& loaders) {
  const auto state = [&](std::string_view name) {
    return dump.graph.static_value("org.apache.catalina.LifecycleState", name);
  };
  const std::array ended{state("STOPPED"), state("DESTROYED")};
  std::vector<ObjectId> stopped;
  std::ranges::copy_if(loaders, std::back_inserter(stopped), [&](ObjectId loader) {
    return ended[0] != no_object && std::ranges::count(ended, dump.graph.follow(loader, "state")) > 0;
  });
  return stopped;
}

// Loaders of one class that define the same classes. A dump does not say which is the one in use.
std::vector<ObjectId> repeated_loaders(const HeapDump& dump, const Groups<ObjectId, std::vector<Symbol>>& defined) {
  Groups<std::pair<TypeId, Symbol>, std::vector<ObjectId>> twins;
  for (const auto& [loader, classes] : defined)
    twins[{dump.graph.object_types[loader], std::ranges::min(classes, {}, &Symbol::view)}].push_back(loader);
  // Generated classes have a loader each, and names of their own.
  Groups<TypeId, std::vector<ObjectId>> singles;
  std::vector<ObjectId> repeated;
  constexpr size_t fewest_twins = 3;
  constexpr size_t fewest_singles = 100;
  for (const auto& [kind, loaders] : twins) {
    std::vector<ObjectId>& list = loaders.size() >= fewest_twins ? repeated : singles[kind.first];
    list.insert(list.end(), loaders.begin(), loaders.end());
  }
  for (const auto& [type, loaders] : singles) {
    if (loaders.size() >= fewest_singles) repeated.insert(repeated.end(), loaders.begin(), loaders.end());
  }
  return repeated;
}

// The path up to the first object that belongs to the loader.
std::vector<ObjectId> way_into(const HeapGraph& graph, std::vector<ObjectId> path, ObjectId loader) {
  const auto first = std::ranges::find_if(
      path, [&](ObjectId object) { return object == loader || graph.loader_of(object) == loader; });
  if (first != path.end()) path.erase(first + 1, path.end());
  return path;
}

// The JDK's fields on the way, such as a thread's context loader, cannot be cleared; what leads to them can.
PinnedLoaders pin_of(const HeapDump& dump, ObjectId loader, RootPaths& paths) {
  const std::vector<Link> links = links_of(dump, way_into(dump.graph, paths.path_to(loader), loader));
  PinnedLoaders pinned{.path = essential_links(dump, links)};
  const auto thread_local_field = thread_local_on(dump, links, paths);
  const auto own = std::find_if(pinned.path.rbegin(), pinned.path.rend(), std::mem_fn(&Link::is_own));
  pinned.is_thread_local = thread_local_field && own == pinned.path.rend();
  pinned.pin = own != pinned.path.rend() ? *own : thread_local_field.value_or(pinned.path.front());
  return pinned;
}

// Counts what a field of each record in a `ReferenceQueue` refers to, or the record itself if it has no such field.
void count_queued(const HeapDump& dump, ObjectId queue, std::string_view field, std::vector<ElementCount>& counts) {
  const HeapGraph& graph = dump.graph;
  ObjectId record = graph.follow(queue, "head");
  // The last record refers to itself. In a damaged dump it may refer to any, which the bits would show.
  for (std::vector<bool> is_seen(record != no_object ? graph.root() : 1); record != no_object && !is_seen[record];) {
    is_seen[record] = true;
    const ObjectId object = graph.follow(record, field);
    const TypeId type = graph.object_types[object != no_object ? object : record];
    counts[type].add({type, 1, object != no_object ? dump.tree.retained_bytes(object) : graph.shallow_bytes(record)});
    // A subclass has a `next` of its own, for the list of all records.
    record = graph.follow(record, "next", "java.lang.ref.Reference");
  }
}

// What a thread works for: the object around its task.
ObjectId employer_of(const HeapGraph& graph, ObjectId thread) {
  if (graph.type_of(thread).name.view() == "java.util.TimerThread") return graph.follow(thread, "queue");
  ObjectId task = graph.follow(thread, "target");
  if (task == no_object) task = graph.follow(graph.follow(thread, "holder"), "task");
  for (const ObjectId inner : {task, thread}) {
    for (const char* field : {"this$0", "arg$1"}) {
      if (const ObjectId outer = graph.follow(inner, field)) return outer;
    }
  }
  return no_object;
}

}  // namespace

std::vector<ElementCount> finalizer_queue_in(const HeapDump& dump) {
  std::vector<ElementCount> counts(dump.graph.types.size());
  count_queued(dump, dump.graph.static_value("java.lang.ref.Finalizer", "queue"), "referent", counts);
  return largest_first(dump.graph, counts);
}

std::vector<ElementCount> cleaner_queues_in(const HeapDump& dump) {
  std::vector<ElementCount> counts(dump.graph.types.size());
  for (const ObjectId cleaner : dump.instances_of("jdk.internal.ref.CleanerImpl"))
    count_queued(dump, dump.graph.follow(cleaner, "queue"), "action", counts);
  return largest_first(dump.graph, counts);
}

std::vector<PinnedLoaders> pinned_loaders_in(const HeapDump& dump) {
  const HeapGraph& graph = dump.graph;
  Groups<ObjectId, std::vector<Symbol>> defined;
  for (const HeapType& type : graph.types) {
    const bool is_for_reflection = graph.type_of(type.loader).name.view().ends_with("DelegatingClassLoader");
    if (type.loader != no_object && !is_for_reflection && dump.tree.is_reachable(type.loader))
      defined[type.loader].push_back(type.name);
  }
  std::vector<ObjectId> loaders;
  for (const auto& entry : defined) loaders.push_back(entry.first);
  const std::vector<ObjectId> stopped = stopped_loaders(dump, loaders);
  loaders = stopped.empty() ? repeated_loaders(dump, defined) : stopped;
  if (loaders.empty()) return {};
  RootPaths paths(graph, RootPaths::Through::strong_references);
  Groups<std::string, PinnedLoaders> by_pin;
  for (const ObjectId loader : loaders) paths.expect(loader);
  // Naming a step takes a search through the array that it leaves, so very many loaders share the pin of a few.
  constexpr size_t most_paths = 1000;
  const size_t stride = loaders.size() / most_paths + 1;
  std::string pin;
  for (size_t index = 0; index < loaders.size(); ++index) {
    if (!paths.reaches(loaders[index])) continue;
    if (index % stride == 0 || pin.empty()) {
      PinnedLoaders pinned = pin_of(dump, loaders[index], paths);
      pinned.were_stopped = !stopped.empty();
      // Each deployment starts a thread with the next number.
      pin = pinned.pin.full_name();
      if (!pinned.pin.is_field()) std::erase_if(pin, is_digit);
      if (by_pin[pin].path.empty()) by_pin[pin] = std::move(pinned);
    }
    by_pin[pin].loaders.push_back(loaders[index]);
    by_pin[pin].bytes += dump.tree.retained_bytes(loaders[index]);
  }
  std::vector<PinnedLoaders> groups;
  for (auto& entry : by_pin) groups.push_back(std::move(entry.second));
  std::ranges::stable_sort(groups, std::greater(), [](const PinnedLoaders& group) { return group.loaders.size(); });
  return groups;
}

std::vector<Orphans> orphans_in(const HeapDump& dump) {
  const HeapGraph& graph = dump.graph;
  Groups<TypeId, Groups<ObjectId, std::vector<size_t>>> employers;
  for (size_t index = 0; index < dump.thread_objects.size(); ++index) {
    if (const ObjectId employer = employer_of(graph, dump.thread_objects[index]))
      employers[graph.object_types[employer]][employer].push_back(index);
  }
  std::vector<Orphans> all;
  for (const auto& [type, threads_by_employer] : employers) {
    constexpr size_t fewest = 10;
    if (threads_by_employer.size() < fewest) continue;
    HashSet<ObjectId> own_threads;
    for (const auto& entry : threads_by_employer) {
      for (const size_t index : entry.second) own_threads.insert(dump.thread_objects[index]);
    }
    RootPaths paths(graph, RootPaths::Through::strong_references, std::move(own_threads));
    // A timer's thread refers to the queue, which the timer shares.
    const bool is_timer = graph.types[type].name.view() == "java.util.TaskQueue";
    Orphans orphans{is_timer ? graph.type_of(dump.thread_objects[threads_by_employer.begin()->second.front()]).name
                             : graph.types[type].name};
    for (const auto& [employer, threads] : threads_by_employer) {
      if (paths.reaches(employer)) continue;
      ++orphans.count;
      for (const size_t index : threads) orphans.threads.push_back(&dump.threads.threads[index]);
    }
    if (orphans.count >= fewest) all.push_back(std::move(orphans));
  }
  return all;
}

}  // namespace culprit
