// A collection as its user sees it.
#pragma once

#include "heap/heap_dump.h"

namespace culprit {

struct Element {
  ObjectId value = no_object;
  std::optional<ObjectId> key;  // in a map; the thread, for a `ThreadLocal`
};

// The first so many, shared or not. None for an object that is no array of objects, collection or `ThreadLocal`.
std::vector<Element> first_elements(const HeapDump& dump, ObjectId collection, size_t most);

}  // namespace culprit
