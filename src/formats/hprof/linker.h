#pragma once

#include "formats/hprof/class_table.h"

namespace culprit {

// The root records, sorted by what they mean.
struct SortedRoots {
  std::vector<ObjectId> roots;
  std::vector<ObjectId> native_roots;  // those that JNI global references hold, in ascending order
  Groups<ObjectId, uint32_t> threads;  // each with the serial number of its stack trace
  HashMap<ObjectId, std::vector<std::pair<ObjectId, uint32_t>>> locals;  // by thread, each with its frame
};
SortedRoots sort_roots(const Survey& survey, const AddressIndex& addresses);

// The second pass: fills the graph's arrays. Without all the roots, every class and every object that nothing refers
// to counts as one. Returns the offset of the first object that does not fit its class, or 0. Throws Shortage.
uint64_t link_objects(const RandomFile& file, const Survey& survey, const ClassTable& classes, const SortedRoots& roots,
                      bool has_all_roots, size_t jobs, HeapGraph& graph);

}  // namespace culprit
