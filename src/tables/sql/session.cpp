#include "tables/sql/session.h"

#include <fmt/core.h>

namespace culprit {

Value value_from(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return sqlite3_value_int64(value);
  if (type == SQLITE_FLOAT) return sqlite3_value_double(value);
  const void* start = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
  const std::string_view bytes(static_cast<const char*>(start), static_cast<size_t>(sqlite3_value_bytes(value)));
  if (type == SQLITE_TEXT) return bytes;
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return digits;
}

void set_result(sqlite3_context* context, const Value& value) {
  if (const auto words = value.text()) {
    // A null pointer would mean NULL.
    sqlite3_result_text64(context, words->empty() ? "" : words->data(), words->size(),
                          value.is_borrowed() ? SQLITE_STATIC : SQLITE_TRANSIENT,  // NOLINT(*-no-int-to-ptr)
                          SQLITE_UTF8);
  } else if (const int64_t* whole = value.whole()) {
    sqlite3_result_int64(context, *whole);
  } else if (const double* figure = value.real()) {
    sqlite3_result_double(context, *figure);
  }
}

}  // namespace culprit
