#include "formats/jfr/chunk.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "formats/jfr/strings.h"

namespace culprit {

JfrChunk::JfrChunk(const ChunkPlace& place, std::string_view bytes)
    : place_(place), bytes_(bytes), allowance_(256 * static_cast<int64_t>(bytes.size())) {
  find_metadata();
  if (!metadata_) {
    fault_ = place.is_cut ? "has lost the types that its events need" : "has damaged metadata";
    return;
  }
  const JfrMetadata& types = *metadata_;
  constants_.resize(types.types().size());
  counts_.resize(types.types().size());
  const size_t end = walk([&](const JfrRecord& record) {
    if (record.type_id > checkpoint_id) {
      const JfrType* type = types.find(record.type_id);
      ++(type != nullptr ? counts_[type->index] : undeclared_events_);
      ++events_;
    } else if (record.type_id == checkpoint_id && !index_checkpoint({record.body, ByteOrder::big})) {
      ++garbled_checkpoints_;
    }
  });
  // Records have no marks, so after one wrong size nothing can be trusted, and the damage may lie far before it.
  if (end < bytes.size() && !place.is_cut)
    fault_ = fmt::format("has a damaged record at offset {}", place.offset + end);
}

void JfrChunk::find_metadata() {
  std::optional<JfrRecord> found =
      place_.metadata_offset < bytes_.size() ? record_at(place_.metadata_offset) : std::nullopt;
  // From JDK 14 it is written again whenever types are added, so an earlier one may have survived.
  if (!found || found->type_id != metadata_id) {
    found.reset();
    walk([&](const JfrRecord& record) { found = record.type_id == metadata_id ? record : found; });
  }
  if (found) metadata_ = JfrMetadata::parse({found->body, ByteOrder::big});
}

bool JfrChunk::index_checkpoint(Cursor in) {
  in.skip_varints(3);
  in.u8();
  for (uint64_t pools = in.varint(); pools > 0 && in.ok(); --pools) {
    const JfrType* type = metadata().find(in.varint());
    if (type == nullptr) return false;
    for (uint64_t count = in.varint(); count > 0 && in.ok(); --count) {
      const uint64_t key = in.varint();
      const auto offset = static_cast<size_t>(in.rest().data() - bytes_.data());
      skip_value(in, *type, 0);
      if (in.ok()) constants_[type->index].try_emplace(key, offset);
    }
  }
  return in.ok();
}

std::string_view JfrChunk::constant(const JfrType& type, uint64_t key) const {
  const size_t* offset = find_in(constants_[type.index], key);
  return offset != nullptr ? bytes_.substr(*offset) : std::string_view();
}

void JfrChunk::skip(Cursor& in, const JfrField& field, int depth) const {
  const size_t before = in.remaining();
  uint64_t count = field.is_array ? in.varint() : 1;
  if (count > in.remaining() || allowance_ < 0) return in.fail();
  if (field.is_varint) {
    in.skip_varints(count);
  } else if (field.type->is_all_varints && field.type->form == JfrForm::structure) {
    in.skip_varints(count * field.type->fields.size());
  } else {
    for (; count > 0 && in.ok(); --count) skip_value(in, *field.type, depth + 1);
  }
  allowance_ -= static_cast<int64_t>(before - in.remaining());
}

// Every value takes at least a byte or fails, so a type that contains itself cannot keep this busy.
void JfrChunk::skip_value(Cursor& in, const JfrType& type, int depth) const {
  constexpr int deepest = 12;
  switch (type.form) {
    case JfrForm::structure:
      if (type.fields.empty() || depth > deepest) return in.fail();
      for (auto field = type.fields.begin(); field != type.fields.end() && in.ok(); ++field) skip(in, *field, depth);
      return;
    case JfrForm::string:
      return void(take_jfr_string(in));
    case JfrForm::boolean:
    case JfrForm::int8:
      return void(in.take(1));
    case JfrForm::float32:
      return void(in.take(sizeof(float)));
    case JfrForm::float64:
      return void(in.take(sizeof(double)));
    default:
      in.varint();
  }
}

std::vector<std::string> JfrChunk::losses() const {
  std::vector<std::string> parts;
  if (undeclared_events_ > 0) parts.push_back(counted(undeclared_events_, "event") + " of undeclared types");
  if (garbled_events_ > 0) parts.push_back(counted(garbled_events_, "garbled event"));
  if (garbled_checkpoints_ > 0)
    parts.push_back("the stacks and names in " + counted(garbled_checkpoints_, "garbled checkpoint"));
  if (allowance_ < 0) parts.emplace_back("events that refer to absurdly large constants");
  return parts;
}

}  // namespace culprit
