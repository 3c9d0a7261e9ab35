// The tables about one object. Only these show the contents of strings and arrays.
#pragma once

#include "view/heap_input.h"

namespace culprit {

// By its address, or by the static field that refers to it. Throws UsageError.
ObjectId object_named(const HeapDump& dump, std::string_view text);

// Their classes, addresses, sizes and values.
Table table_of_objects(const HeapDump& dump, const std::vector<ObjectId>& objects);

void fill_object(Table& table, const HeapInput& input);
void fill_fields(Table& table, const HeapInput& input);
void fill_elements(Table& table, const HeapInput& input);
void fill_referrers(Table& table, const HeapInput& input);
void fill_path(Table& table, const HeapInput& input);

}  // namespace culprit
