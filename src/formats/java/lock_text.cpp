#include "formats/java/lock_text.h"

#include "base/scan.h"

namespace culprit {
namespace {

std::optional<LockId> lock_id(std::string_view text) {
  const auto value = leading_integer(text, 16);
  // Tools that cannot see an object print zero.
  return value && *value != 0 ? std::optional(LockId{*value}) : std::nullopt;
}

}  // namespace

LockText parse_lock(std::string_view text) {
  text = trim_left(text);
  const bool is_bracketed = take(text, "<");
  std::string_view object = is_bracketed ? take_field(text, '>') : take_word(text);
  if (contains(object, "@")) {
    const std::string_view class_name = take_field(object, '@');
    return {lock_id(object), class_name};
  }
  if (!is_bracketed || contains(object, " ")) return {};
  return {lock_id(object), before(after(text, "(a "), ")")};
}

OwnerText find_owner(std::string_view text) {
  for (const std::string_view mark : {"held by thread ", "held by tid=", "held by threadid=", "owner #"}) {
    if (const auto id = leading_integer(after(text, mark))) return {.id = id};
  }
  std::string_view owner = after(text, "wned by");
  take(owner, ":");
  owner = trim(owner);
  if (owner.empty() || owner.starts_with('<')) return {};
  if (!take(owner, "\"")) return {.name = std::string(owner)};
  std::string_view rest = trim(after_last(owner, '"'));
  const bool has_id = take(rest, "Id=") || take(rest, "id=") || take(rest, "t@");
  return {has_id ? leading_integer(rest) : std::nullopt, std::string(before_last(owner, '"'))};
}

}  // namespace culprit
