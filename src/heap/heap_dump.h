#pragma once

#include "heap/dominator_tree.h"
#include "heap/object_contents.h"
#include "model/thread_dump.h"

namespace culprit {

// A reference from a thread's stack.
struct Local {
  ObjectId object = no_object;
  uint32_t depth = 0;  // of the frame; past the stack if there is none
};

struct HeapDump {
  Origin origin;
  Timestamp time;
  bool is_whole = true;
  HeapGraph graph;
  DominatorTree tree;
  std::unique_ptr<ContentSource> contents;
  ThreadDump threads;
  // These two are in the order of `threads`.
  std::vector<ObjectId> thread_objects;
  std::vector<std::vector<Local>> locals;
  HashMap<ObjectId, ThreadIndex> thread_indexes;
  std::vector<ObjectId> native_roots;  // what JNI global references hold, in ascending order

  [[nodiscard]] uint64_t live_bytes() const { return tree.retained_bytes(graph.root()); }
  [[nodiscard]] double share_of(uint64_t bytes) const {
    return static_cast<double>(bytes) / static_cast<double>(std::max<uint64_t>(live_bytes(), 1));
  }
  [[nodiscard]] Quote quote(std::string text) const { return {origin.path, 0, std::move(text)}; }
  [[nodiscard]] ObjectContents read(std::vector<ObjectId> objects) const {
    return {graph, *contents, std::move(objects)};
  }
  // The reachable instances of a class and its subclasses.
  [[nodiscard]] std::vector<ObjectId> instances_of(std::string_view class_name) const;
  [[nodiscard]] std::optional<ThreadIndex> thread_index(ObjectId object) const;
};

}  // namespace culprit
