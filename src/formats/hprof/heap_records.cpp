#include "formats/hprof/heap_records.h"

#include "base/cursor.h"

namespace culprit {

ClassRecord read_class_record(FileWindow& window, uint64_t offset) {
  const uint32_t id = window.id_bytes;
  const auto next = [&](size_t bytes) {
    const std::string_view text(window.at(offset, bytes), bytes);
    offset += bytes;
    return Cursor(text, ByteOrder::big).integer(bytes);
  };
  bool is_valid = true;
  const auto next_field = [&](size_t name_bytes, bool has_value) {
    RawField field{next(name_bytes), static_cast<ValueKind>(next(1))};
    is_valid &= size_of(field.kind, id) > 0;
    if (has_value) field.value = next(size_of(field.kind, id));
    return field;
  };
  ClassRecord record;
  next(1);
  record.address = next(id);
  next(4);
  record.super = next(id);
  record.loader = next(id);
  // The signers, the protection domain, two reserved ids, and a size that is not the size in memory.
  offset += 4 * id + 4;
  for (uint64_t constants = next(2); constants > 0 && is_valid; --constants) next_field(2, true);
  for (uint64_t left = next(2); left > 0 && is_valid; --left) record.statics.push_back(next_field(id, true));
  for (uint64_t left = next(2); left > 0 && is_valid; --left) record.fields.push_back(next_field(id, false));
  record.end = is_valid ? offset : 0;
  return record;
}

HeapRecord read_rare_record(FileWindow& window, uint64_t offset) {
  const uint32_t id = window.id_bytes;
  const char* at = window.at(offset, 1 + id + 8);
  HeapRecord record{.tag = static_cast<HeapTag>(*at),
                    .address = window.id(at + 1),
                    .length = big_u32(at + 1 + id),
                    .detail = big_u32(at + 5 + id),
                    .body = offset};
  const uint64_t after_address = offset + 1 + id;
  switch (record.tag) {
    case HeapTag::unknown_root:
    case HeapTag::sticky_class:
    case HeapTag::monitor:
      record.end = after_address;
      break;
    case HeapTag::jni_global:
      record.end = after_address + id;
      break;
    case HeapTag::native_stack:
    case HeapTag::thread_block:
      record.detail = UINT32_MAX;
      record.end = after_address + 4;
      break;
    case HeapTag::jni_local:
    case HeapTag::java_frame:
    case HeapTag::thread_object:
      record.end = after_address + 8;
      break;
    case HeapTag::class_dump:
      record.end = read_class_record(window, offset).end;
      break;
    default:
      break;
  }
  return record;
}

}  // namespace culprit
