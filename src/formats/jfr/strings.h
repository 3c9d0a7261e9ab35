#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/cursor.h"

namespace culprit {

// A string as it is written. Its first byte says how.
struct JfrString {
  enum class Form : uint8_t { null, empty, constant, utf8, utf16_varints, latin1 };

  Form form = Form::null;
  uint64_t key = 0;  // of a constant
  std::string_view bytes;

  // About `most` bytes of it as UTF-8. Empty for a constant, which only its chunk can look up.
  [[nodiscard]] std::string decoded(size_t most) const;
};

[[gnu::always_inline]] inline JfrString take_jfr_string(Cursor& in) {
  using Form = JfrString::Form;
  const auto form = static_cast<Form>(in.varint());
  if (form == Form::utf8 || form == Form::latin1) return {form, 0, in.take(in.varint())};
  if (form == Form::constant) return {form, in.varint()};
  if (form == Form::utf16_varints) {
    const uint64_t units = in.varint();
    const std::string_view start = in.rest();
    in.skip_varints(units);
    return {form, 0, start.substr(0, start.size() - in.remaining())};
  }
  if (form > Form::latin1) in.fail();
  return {form};
}

}  // namespace culprit
