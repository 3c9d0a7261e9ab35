// A checkpoint record holds a time, a duration, the distance to the checkpoint before, a byte of flags, and pools:
// each a type id, a count, and that many keys with their values. Values have no length, so each is walked to find the
// next. Only where they start is kept, and they are decoded when an event needs them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/jfr/chunk_list.h"
#include "formats/jfr/metadata.h"

namespace culprit {

struct JfrRecord {
  uint64_t type_id = 0;
  size_t size = 0;
  std::string_view body;
};

// One chunk in memory, with its types and the places of its constants.
class JfrChunk {
 public:
  JfrChunk(const ChunkPlace& place, std::string_view bytes);

  // Why none of it can be used, or empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  // What had to be left out of the rest.
  [[nodiscard]] std::vector<std::string> losses() const;

  [[nodiscard]] const ChunkPlace& place() const { return place_; }
  [[nodiscard]] const JfrMetadata& metadata() const { return metadata_.value(); }
  [[nodiscard]] uint64_t events() const { return events_; }
  [[nodiscard]] uint64_t events_of(const JfrType& type) const { return counts_[type.index]; }
  [[nodiscard]] uint64_t file_offset_of(std::string_view bytes) const {
    return place_.offset + static_cast<uint64_t>(bytes.data() - bytes_.data());
  }
  // These bytes of the chunk, and all after them.
  [[nodiscard]] std::string_view onwards(std::string_view bytes) const {
    return {bytes.data(), bytes_.data() + bytes_.size()};
  }
  // The bytes from the start of a constant's value on; empty if there is no such constant.
  [[nodiscard]] std::string_view constant(const JfrType& type, uint64_t key) const;

  // Calls `visit(bytes)` for each constant of a type, in any order.
  template <class Visit>
  void for_each_constant(const JfrType& type, Visit visit) const {
    for (const auto& [key, offset] : constants_[type.index]) visit(bytes_.substr(offset));
  }

  // Calls `visit(type, record)` for each event of a declared type.
  template <class Visit>
  void for_each_event(Visit visit) const {
    const JfrMetadata& types = metadata();
    walk([&](const JfrRecord& record) {
      const JfrType* type = record.type_id > checkpoint_id ? types.find(record.type_id) : nullptr;
      if (type != nullptr) visit(*type, record);
    });
  }

  void skip(Cursor& in, const JfrField& field, int depth = 0) const;
  // Lets so many more bytes be skipped, for a reader that comes back to its events. False once too many have been.
  bool allow(int64_t bytes) { return allowance_ >= 0 && (allowance_ += bytes) > 0; }
  // Notes an event whose fields do not fit into it.
  void count_garbled() const { ++garbled_events_; }

 private:
  static constexpr uint64_t metadata_id = 0;
  static constexpr uint64_t checkpoint_id = 1;

  // Nothing if no whole record starts there.
  [[nodiscard, gnu::always_inline]] std::optional<JfrRecord> record_at(size_t offset) const {
    Cursor in({bytes_.data() + offset, bytes_.size() - offset}, ByteOrder::big);
    const uint64_t size = in.varint();
    const uint64_t type_id = in.varint();
    const size_t head = bytes_.size() - offset - in.remaining();
    if (!in.ok() || size < head || size - head > in.remaining()) return std::nullopt;
    return JfrRecord{type_id, size, {in.rest().data(), size - head}};
  }

  // Returns where the records end.
  template <class Visit>
  size_t walk(Visit visit) const {
    size_t offset = chunk_header_bytes;
    while (const auto record = record_at(offset)) {
      visit(*record);
      offset += record->size;
    }
    return offset;
  }

  void find_metadata();
  bool index_checkpoint(Cursor in);
  void skip_value(Cursor& in, const JfrType& type, int depth) const;

  ChunkPlace place_;
  std::string_view bytes_;
  std::optional<JfrMetadata> metadata_;
  std::vector<HashMap<uint64_t, size_t>> constants_;  // offsets by key, for each type
  std::vector<uint64_t> counts_;
  uint64_t events_ = 0;
  uint64_t undeclared_events_ = 0;
  uint64_t garbled_checkpoints_ = 0;
  mutable uint64_t garbled_events_ = 0;
  // Bytes that may yet be skipped. Without a limit, many events could each lead through one huge constant.
  mutable int64_t allowance_;
  std::string fault_;
};

}  // namespace culprit
