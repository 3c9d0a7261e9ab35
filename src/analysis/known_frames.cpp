#include "analysis/known_frames.h"

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/go/go_frames.h"
#include "base/scan.h"

namespace culprit {
namespace {

struct KnowledgeIndex {
  KnowledgeIndex() {
    for (const KnownLibrary& library : known_libraries()) libraries.emplace(library.package, &library);
    for (const KnownFrame& row : known_frames()) {
      for (std::string_view member : split_words(row.members)) {
        drop_suffix(member, ".*");
        members[member].push_back(&row);
      }
    }
  }

  TextMap<const KnownLibrary*> libraries;
  TextMap<std::vector<const KnownFrame*>> members;  // by `Class.method`, or by `Class` for all its methods
};

const KnowledgeIndex& knowledge() {
  static const KnowledgeIndex index;
  return index;
}

// The library with the longest package that the class name starts with.
const KnownLibrary* library_at_start(std::string_view class_name) {
  for (std::string_view package = class_name; contains(package, ".");) {
    package = before_last(package, '.');
    if (const auto* library = find_in(knowledge().libraries, package)) return *library;
  }
  return nullptr;
}

const KnownFrame* row_for(std::string_view member, std::string_view class_name) {
  const auto* rows = find_in(knowledge().members, member);
  if (rows == nullptr) return nullptr;
  const auto found =
      std::ranges::find_if(*rows, [&](const KnownFrame* row) { return contains(class_name, row->package); });
  return found == rows->end() ? nullptr : *found;
}

}  // namespace

const KnownLibrary* library_of(std::string_view class_name) {
  if (const KnownLibrary* library = library_at_start(class_name)) return library;
  for (const std::string_view relocation : {"shaded.", "shade.", "repackaged.", "thirdparty."}) {
    if (const KnownLibrary* library = library_at_start(after(class_name, relocation))) return library;
  }
  return nullptr;
}

FrameFacts look_up(const Frame& frame) {
  if (frame.kind == FrameKind::go) return look_up_go(frame);
  const std::string_view class_name = frame.class_name();
  FrameFacts facts{.library = library_of(class_name)};
  facts.is_glue = frame.kind == FrameKind::native_code ||
                  contains_any(class_name, {"$$", "$Proxy", "$HibernateProxy"}) ||
                  frame.method().starts_with("access$");
  if (facts.library == nullptr) return facts;
  facts.marks = facts.library->marks;
  const KnownFrame* row = row_for(frame.short_name(), class_name);
  if (row == nullptr) row = row_for(simple_class_name(class_name), class_name);
  if (row != nullptr) {
    facts.doing = row->doing;
    facts.marks = facts.marks | row->marks;
  }
  return facts;
}

bool has_word(std::string_view name, std::string_view words) {
  const auto wanted = split_words(words);
  while (!name.empty()) {
    take_while(name, [](char c) { return !is_letter(c); });
    std::string word(take_while(name, is_upper));
    // In `HTTPClient` the last capital opens the next word.
    if (word.size() > 1 && !name.empty() && is_lower(name.front())) word.erase(0, word.size() - 1);
    word += take_while(name, is_lower);
    std::ranges::transform(word, word.begin(), to_lower);
    if (std::ranges::find(wanted, word) != wanted.end()) return true;
  }
  return false;
}

}  // namespace culprit
