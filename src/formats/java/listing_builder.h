#pragma once

#include <deque>

#include "formats/java/frame_text.h"

namespace culprit {

// Collects the frames of one stack after another. Each distinct line is parsed once, and since stacks repeat, most
// lines and listings are found by one comparison with what came in the same place last time.
class ListingBuilder {
 public:
  explicit ListingBuilder(Dictionary& dictionary) : dictionary_(dictionary) {}

  // Returns false if the text is not a frame.
  bool add(std::string_view text, FrameSyntax syntax, uint32_t line_offset);
  [[nodiscard]] const std::vector<const Frame*>& frames() const { return stack_.frames; }
  // Interns the frames added so far, and starts the next stack.
  const Listing* take_listing();

 private:
  struct ParsedLine {
    std::string_view text;
    const Frame* frame = nullptr;
    Symbol quoted;
    ParsedLine* last_successor = nullptr;
  };

  ParsedLine* find_or_parse(std::string_view text, FrameSyntax syntax);

  Dictionary& dictionary_;
  std::deque<ParsedLine> lines_;
  TextMap<ParsedLine*> lines_by_text_;
  ParsedLine* previous_ = nullptr;
  Stack stack_;
  Listing listing_;
  size_t listing_hash_ = 0;
  std::vector<const Listing*> recent_listings_;  // by hash
};

}  // namespace culprit
