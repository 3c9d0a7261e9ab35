#include "formats/java/class_name.h"

#include <algorithm>
#include <array>

#include "base/scan.h"

namespace culprit {

std::string source_name(std::string_view name) {
  constexpr std::string_view letters = "BCDFIJSZ";
  constexpr auto primitives =
      std::to_array<std::string_view>({"byte", "char", "double", "float", "int", "long", "short", "boolean"});
  constexpr size_t longest_name = 500;
  const size_t dimensions = take_while(name, [](char c) { return c == '['; }).size();
  if (dimensions > 0 && name.size() == 1 && contains(letters, name)) name = primitives.at(letters.find(name));
  if (dimensions > 0 && drop_suffix(name, ";")) take(name, "L");
  std::string text(before(before(name, "/0x"), "+0x").substr(0, longest_name));
  std::ranges::replace(text, '/', '.');
  for (size_t count = 0; count < std::min(dimensions, longest_name); ++count) text += "[]";
  return text;
}

}  // namespace culprit
