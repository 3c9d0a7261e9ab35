#include "formats/java/listing_builder.h"

namespace culprit {

bool ListingBuilder::add(std::string_view text, FrameSyntax syntax, uint32_t line_offset) {
  auto found = parsed_.find(text);
  if (found == parsed_.end()) {
    const auto frame = parse_frame(text, syntax, dictionary_.symbols);
    if (!frame) return false;
    const Symbol kept = dictionary_.symbols.intern(text);
    // What follows a frame is not quoted: it may be a log message that cut into the line.
    const bool ends_at_bracket = syntax == FrameSyntax::java;
    const Symbol quoted = ends_at_bracket ? dictionary_.symbols.intern(text.substr(0, text.find(')') + 1)) : kept;
    found = parsed_.emplace(kept.view(), ParsedLine{dictionary_.frames.intern(*frame), quoted}).first;
  }
  stack_.frames.push_back(found->second.frame);
  listing_.frames.push_back({line_offset, found->second.text});
  return true;
}

const Listing* ListingBuilder::take_listing() {
  listing_.stack = dictionary_.stacks.intern(stack_);
  const Listing* listing = dictionary_.listings.intern(listing_);
  stack_.frames.clear();
  listing_.frames.clear();
  return listing;
}

}  // namespace culprit
