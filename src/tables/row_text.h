// Rows as JSON and CSV, for queries and exports alike.
#pragma once

#include <span>
#include <vector>

#include "tables/value.h"

namespace culprit {

enum class RowFormat : uint8_t { jsonl, csv };

// All ASCII, so that no text can steer the terminal that shows it.
void append_json(std::string& out, const Value& value);
std::string as_json(const Value& value);

class RowText {
 public:
  struct Heading {
    std::string_view name;
    bool is_boolean = false;
  };

  RowText(RowFormat format, const std::vector<Heading>& headings);

  // A line, or nothing.
  [[nodiscard]] const std::string& header() const { return header_; }
  // The cells of a row go in one after the other. The last one does not end the line.
  void append(std::string& out, size_t column, const Value& value) const;

 private:
  RowFormat format_;
  std::string header_;
  std::vector<std::pair<std::string, bool>> columns_;  // what stands before each, and whether it is a boolean
};

}  // namespace culprit
