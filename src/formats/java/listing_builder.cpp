#include "formats/java/listing_builder.h"

#include <bit>

namespace culprit {

ListingBuilder::ParsedLine* ListingBuilder::find_or_parse(std::string_view text, FrameSyntax syntax) {
  if (ParsedLine** known = find_in(lines_by_text_, text)) return *known;
  const auto frame = parse_frame(text, syntax, dictionary_.symbols);
  if (!frame) return nullptr;
  const Symbol kept = dictionary_.symbols.intern(text);
  // What follows a frame is not quoted: it may be a log message that cut into the line.
  const bool ends_at_bracket = syntax == FrameSyntax::java;
  const Symbol quoted = ends_at_bracket ? dictionary_.symbols.intern(text.substr(0, text.find(')') + 1)) : kept;
  ParsedLine& line = lines_.emplace_back(ParsedLine{kept.view(), dictionary_.frames.intern(*frame), quoted});
  lines_by_text_.emplace(line.text, &line);
  return &line;
}

bool ListingBuilder::add(std::string_view text, FrameSyntax syntax, uint32_t line_offset) {
  ParsedLine* line = previous_ != nullptr ? previous_->last_successor : nullptr;
  if (line == nullptr || line->text != text) line = find_or_parse(text, syntax);
  if (line == nullptr) return false;
  if (previous_ != nullptr) previous_->last_successor = line;
  previous_ = line;
  stack_.frames.push_back(line->frame);
  listing_.frames.push_back({line_offset, line->quoted});
  listing_hash_ = listing_hash_ * 31 + std::bit_cast<uintptr_t>(line) / sizeof(ParsedLine);
  return true;
}

const Listing* ListingBuilder::take_listing() {
  constexpr size_t recent_slots = 1021;
  recent_listings_.resize(recent_slots);
  const Listing*& listing = recent_listings_[std::exchange(listing_hash_, 0) % recent_slots];
  if (listing == nullptr || listing->frames != listing_.frames || *listing->stack != stack_) {
    listing_.stack = dictionary_.stacks.intern(stack_);
    listing = dictionary_.listings.intern(listing_);
  }
  stack_.frames.clear();
  listing_.frames.clear();
  return listing;
}

}  // namespace culprit
