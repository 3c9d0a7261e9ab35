#pragma once

#include "heap/heap_dump.h"
#include "heap/referrers.h"
#include "heap/root_paths.h"
#include "tables/value.h"

namespace culprit {

// A heap dump with the indexes of its tables, each built when it is first needed.
class HeapSource {
 public:
  // The reachable instances of one type, as a stretch of `by_class`.
  struct ClassRun {
    TypeId type = unknown_type;
    size_t begin = 0;
    size_t end = 0;
  };

  HeapSource(const HeapDump& heap_dump, size_t heap_number);

  const HeapDump& dump;
  const HeapGraph& graph;
  const size_t number;  // among all heap dumps, from 1

  // In both, the word `root` stands for what refers to the GC roots. Garbage is not found.
  ObjectId find(std::string_view address);
  [[nodiscard]] Value address_of(ObjectId object) const;

  // In the order of the classes' names.
  const std::vector<ClassRun>& class_runs();
  std::span<const ObjectId> by_class();
  ObjectId dominator_of(ObjectId object);
  std::vector<ObjectId> referrers_of(ObjectId object);
  std::vector<ObjectId> strong_path_to(ObjectId object);
  // Of the references in an instance of the type.
  const std::vector<Symbol>& slot_names(TypeId type);
  bool has_field_named(std::string_view name);
  ObjectContents read(ObjectId object) { return {graph, *contents_, {object}}; }

 private:
  AddressIndex::Reader addresses_;
  std::unique_ptr<ContentSource> contents_;
  std::vector<ClassRun> class_runs_;
  std::optional<LargeArray<ObjectId>> by_class_;
  std::optional<LargeArray<ObjectId>> dominators_;
  std::optional<Referrers> referrers_;
  std::optional<RootPaths> paths_;
  std::vector<std::vector<Symbol>> slot_names_;
  TextMap<bool> field_names_;
};

}  // namespace culprit
