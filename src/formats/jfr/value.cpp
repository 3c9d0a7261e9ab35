#include "formats/jfr/value.h"

#include <bit>
#include <cmath>

#include "formats/jfr/strings.h"

namespace culprit {

JfrValue JfrValue::of_key(const JfrChunk& chunk, const JfrField* field, uint64_t key) {
  return field != nullptr ? JfrValue(chunk, *field->type, chunk.constant(*field->type, key), field) : JfrValue();
}

JfrValue JfrValue::field_at(Cursor in, const JfrField& field) const {
  if (!field.is_constant || field.is_array) return {*chunk_, *field.type, in.rest(), &field};
  const uint64_t key = in.varint();
  return in.ok() ? of_key(*chunk_, &field, key) : JfrValue(*chunk_, *field.type, {}, &field);
}

JfrValue JfrValue::operator[](std::string_view name) const {
  if (!*this) return {};
  const auto wanted = std::ranges::find(type_->fields, name, &JfrField::name);
  if (wanted == type_->fields.end()) return {};
  Cursor in(bytes_, ByteOrder::big);
  for (auto field = type_->fields.begin(); field != wanted; ++field) chunk_->skip(in, *field);
  return field_at(in, *wanted);
}

bool JfrValue::is_whole() const {
  Cursor in(bytes_, ByteOrder::big);
  for (const JfrField& field : type_->fields) chunk_->skip(in, field);
  return in.ok();
}

std::optional<int64_t> JfrValue::integer() const {
  if (!*this) return std::nullopt;
  Cursor in(bytes_, ByteOrder::big);
  const bool is_unsigned = field_ != nullptr && field_->is_unsigned;
  const auto narrowed = [&](uint64_t bits, unsigned width) {
    const uint64_t high = bits << (64 - width);
    return is_unsigned ? static_cast<int64_t>(high >> (64 - width)) : static_cast<int64_t>(high) >> (64 - width);
  };
  switch (type_->form) {
    case JfrForm::boolean:
      return in.u8() != 0 ? 1 : 0;
    case JfrForm::int8:
      return narrowed(in.u8(), 8);
    case JfrForm::uint16:
      return static_cast<uint16_t>(in.varint());
    case JfrForm::int16:
      return narrowed(in.varint(), 16);
    case JfrForm::int32:
      return narrowed(in.varint(), 32);
    case JfrForm::int64:
      return static_cast<int64_t>(in.varint());
    default:
      return std::nullopt;
  }
}

std::optional<double> JfrValue::number() const {
  if (const auto whole = integer()) {
    const bool is_unsigned = field_ != nullptr && field_->is_unsigned;
    return is_unsigned ? static_cast<double>(static_cast<uint64_t>(*whole)) : static_cast<double>(*whole);
  }
  if (!*this || (type_->form != JfrForm::float32 && type_->form != JfrForm::float64)) return std::nullopt;
  Cursor in(bytes_, ByteOrder::big);
  const double real =
      type_->form == JfrForm::float32 ? std::bit_cast<float>(in.u32()) : std::bit_cast<double>(in.u64());
  return std::isfinite(real) ? std::optional(real) : std::nullopt;
}

std::optional<double> JfrValue::seconds() const {
  const auto count = integer();
  if (!count || field_ == nullptr || *count == INT64_MIN || *count == INT64_MAX) return std::nullopt;
  if (field_->unit == JfrUnit::tick_time) return chunk_->place().time_of(static_cast<uint64_t>(*count));
  if (field_->unit == JfrUnit::tick_span) return static_cast<double>(*count) * chunk_->place().seconds_per_tick;
  if (field_->seconds_per_unit == 0) return std::nullopt;
  return static_cast<double>(*count) * field_->seconds_per_unit;
}

JfrString JfrValue::string() const {
  // A constant can refer to itself.
  constexpr int most_steps = 4;
  JfrValue value = *this;
  for (int step = 0; step < most_steps && value; ++step) {
    const JfrType& type = *value.type_;
    Cursor in(value.bytes_, ByteOrder::big);
    if (type.form == JfrForm::string) {
      const JfrString string = take_jfr_string(in);
      if (string.form != JfrString::Form::constant) return string;
      value.bytes_ = chunk_->constant(type, string.key);
    } else {
      value = type.fields.size() == 1 ? value.field_at(in, type.fields.front()) : JfrValue();
    }
  }
  return {};
}

}  // namespace culprit
