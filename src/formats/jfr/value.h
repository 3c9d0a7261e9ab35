#pragma once

#include <optional>
#include <string>

#include "formats/jfr/chunk.h"
#include "formats/jfr/strings.h"

namespace culprit {

// An event, a constant or a field of either, decoded as far as it is asked. What the chunk lacks gives an absent value,
// whose own fields are absent in turn.
class JfrValue {
 public:
  JfrValue() = default;
  JfrValue(const JfrChunk& chunk, const JfrType& type, std::string_view bytes, const JfrField* field = nullptr)
      : chunk_(&chunk), type_(&type), field_(field), bytes_(bytes) {}

  // The constant that a field refers to by this key.
  static JfrValue of_key(const JfrChunk& chunk, const JfrField* field, uint64_t key);

  explicit operator bool() const { return !bytes_.empty(); }
  // From its start, and perhaps past its end. The start tells one constant from another.
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] const JfrType* type() const { return type_; }

  // Follows a key to its constant. Of an array, only the bytes can be used.
  JfrValue operator[](std::string_view name) const;
  // Calls `visit(field, value)` for each field.
  template <class Visit>
  void for_each_field(Visit visit) const {
    if (type_ == nullptr) return;
    Cursor in(bytes_, ByteOrder::big);
    for (const JfrField& field : type_->fields) {
      visit(field, field_at(in, field));
      chunk_->skip(in, field);
    }
  }
  // Whether all its fields lie within its bytes.
  [[nodiscard]] bool is_whole() const;

  [[nodiscard]] std::optional<int64_t> integer() const;
  // Any finite number.
  [[nodiscard]] std::optional<double> number() const;
  // A span, or a time since 1970, by the field's unit. Nothing for the extremes that stand for `never` and `unknown`.
  [[nodiscard]] std::optional<double> seconds() const;
  // A string, or the one that is wrapped in a symbol or the like.
  [[nodiscard]] JfrString string() const;
  [[nodiscard]] std::string text(size_t most = 1000) const { return string().decoded(most); }

 private:
  [[nodiscard]] JfrValue field_at(Cursor in, const JfrField& field) const;

  const JfrChunk* chunk_ = nullptr;
  const JfrType* type_ = nullptr;
  const JfrField* field_ = nullptr;
  std::string_view bytes_;
};

// Every event has these, but for the duration of an instant.
inline double time_of(const JfrValue& event) { return event["startTime"].seconds().value_or(0); }
inline double duration_of(const JfrValue& event) { return std::max(event["duration"].seconds().value_or(0), 0.0); }

}  // namespace culprit
