// An assistant pays for every byte that it reads, and some cut an answer off at 25,000 tokens.
#pragma once

#include <functional>
#include <string>

#include "mcp/arguments.h"

namespace culprit {

inline constexpr size_t most_answer_bytes = 32'000;
inline constexpr size_t longest_answer_text = 2000;

// All ASCII, so that no name can steer the terminal that shows it, and on one line.
std::string serialised(const Json& json);

// The part of a list that a call asks for with `offset` and `limit`.
struct AnswerPage {
  explicit AnswerPage(const Arguments& arguments);

  // Adds to the answer as many items as fit, and `next_offset` if any are left. `item_at` counts from 0. Long texts and
  // lists within an item are cut, and say so.
  void fill(Json& answer, const char* key, size_t items, const std::function<Json(size_t)>& item_at) const;

  size_t offset = 0;
  size_t limit = 0;
};

}  // namespace culprit
