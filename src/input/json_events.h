#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "input/source.h"

namespace culprit {

// Receives a JSON document piece by piece. `key` is the name of the member, or for an element that of its array.
class JsonListener {
 public:
  virtual ~JsonListener() = default;

  virtual void open_object(std::string_view /*key*/) {}
  virtual void close_object(std::string_view /*key*/) {}
  // A string, number or boolean, as text. Nulls are not reported.
  virtual void value(std::string_view key, std::string_view text) = 0;
};

// Reads a text that is one JSON document. Returns whether it was well formed.
bool parse_json(std::string_view text, JsonListener& listener);

// Reads one document from the source and leaves what follows it. `line` is advanced as the source is consumed.
// Returns what was wrong with the document, or nothing.
std::string parse_json(Source& source, uint32_t& line, JsonListener& listener);

}  // namespace culprit
