#pragma once

#include "formats/java/frame_text.h"

namespace culprit {

// Collects the frames of one stack after another. Each distinct line is parsed once.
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
    const Frame* frame = nullptr;
    Symbol text;
  };

  Dictionary& dictionary_;
  TextMap<ParsedLine> parsed_;
  Stack stack_;
  Listing listing_;
};

}  // namespace culprit
