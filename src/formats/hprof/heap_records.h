// The records within a heap dump's segments.
#pragma once

#include "formats/hprof/file_window.h"
#include "heap/heap_graph.h"

namespace culprit {

enum class HeapTag : uint8_t {
  jni_global = 1,
  jni_local,
  java_frame,
  native_stack,
  sticky_class,
  thread_block,
  monitor,
  thread_object,
  class_dump = 0x20,
  instance,
  object_array,
  primitive_array,
  unknown_root = 0xFF,
};

struct HeapRecord {
  HeapTag tag{};
  uint64_t address = 0;
  uint64_t class_address = 0;  // the ValueKind of a primitive array
  uint32_t length = 0;         // of an array; the serial number of a root's thread
  uint32_t detail = 0;         // a root's frame, or a thread's stack trace
  uint64_t body = 0;           // where fields or elements start
  uint64_t end = 0;            // 0 if the record makes no sense

  [[nodiscard]] bool is_object() const { return tag >= HeapTag::class_dump && tag <= HeapTag::primitive_array; }
};

struct RawField {
  uint64_t name = 0;
  ValueKind kind{};
  uint64_t value = 0;
};

struct ClassRecord {
  uint64_t address = 0;
  uint64_t super = 0;
  uint64_t loader = 0;
  std::vector<RawField> statics;
  std::vector<RawField> fields;
  uint64_t end = 0;
};

ClassRecord read_class_record(FileWindow& window, uint64_t offset);
HeapRecord read_rare_record(FileWindow& window, uint64_t offset);

[[gnu::always_inline]] inline HeapRecord read_heap_record(FileWindow& window, uint64_t offset) {
  const uint32_t id = window.id_bytes;
  constexpr size_t longest_head = 25;
  const char* at = window.at(offset, longest_head);
  HeapRecord record{static_cast<HeapTag>(*at), window.id(at + 1)};
  at += 1 + id + 4;
  if (record.tag == HeapTag::instance) {
    record.class_address = window.id(at);
    record.body = offset + 9 + 2 * id;
    record.end = record.body + big_u32(at + id);
  } else if (record.tag == HeapTag::primitive_array) {
    record.length = big_u32(at);
    record.class_address = static_cast<uint8_t>(at[4]);
    record.body = offset + 10 + id;
    const uint64_t element_bytes = size_of(static_cast<ValueKind>(at[4]), 0);
    record.end = element_bytes == 0 ? 0 : record.body + record.length * element_bytes;
  } else if (record.tag == HeapTag::object_array) {
    record.length = big_u32(at);
    record.class_address = window.id(at + 4);
    record.body = offset + 9 + 2 * id;
    record.end = record.body + uint64_t{record.length} * id;
  } else {
    return read_rare_record(window, offset);
  }
  return record;
}

// A run of whole records that one thread reads at a time.
struct Chunk {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t lowest_address = UINT64_MAX;
  uint64_t highest_address = 0;
};

template <class Visit>
void for_each_object(FileWindow& window, const Chunk& chunk, Visit visit) {
  for (uint64_t offset = chunk.start; offset < chunk.end;) {
    const HeapRecord record = read_heap_record(window, offset);
    // The file may have been changed since it was surveyed.
    if (record.end == 0 || record.end > chunk.end) return;
    if (record.is_object() && record.tag != HeapTag::class_dump) visit(record);
    offset = record.end;
  }
}

}  // namespace culprit
