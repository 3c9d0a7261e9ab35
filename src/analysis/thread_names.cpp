#include "analysis/thread_names.h"

#include <algorithm>
#include <vector>

#include "base/scan.h"

namespace culprit {
namespace {

// The size of the number, hash or UUID at the start of the text, or 0.
size_t variable_size(std::string_view text, bool is_word_start) {
  if (is_word_start && is_hex_digit(text.front())) {
    constexpr std::string_view uuid =
        "????????"
        "-????"
        "-????"
        "-????"
        "-????????????";
    const auto is_uuid_byte = [](char c) { return is_hex_digit(c) || c == '-'; };
    if (starts_with_shape(text, uuid) && std::ranges::all_of(text.substr(0, uuid.size()), is_uuid_byte))
      return uuid.size();
    std::string_view rest = text;
    take(rest, "0x");
    const std::string_view hex = take_while(rest, is_hex_digit);
    constexpr size_t shortest_hash = 5;
    const bool ends_word = rest.empty() || !is_letter(rest.front());
    if (hex.size() >= shortest_hash && ends_word && std::ranges::any_of(hex, is_digit))
      return text.size() - rest.size();
  }
  return take_while(text, is_digit).size();
}

// Calls `visit(fixed, variable)` for each run of fixed text and the variable part after it, which is empty at the end.
template <class Visit>
void split_name(std::string_view name, Visit visit) {
  size_t fixed_start = 0;
  for (size_t at = 0; at < name.size();) {
    const size_t size = variable_size(name.substr(at), at == 0 || !is_letter(name[at - 1]));
    if (size == 0) {
      ++at;
      continue;
    }
    visit(name.substr(fixed_start, at - fixed_start), name.substr(at, size));
    fixed_start = at += size;
  }
  visit(name.substr(fixed_start), std::string_view());
}

std::string common_prefix_pattern(std::span<const std::string_view> names) {
  std::string_view prefix = names.front();
  for (const std::string_view name : names) {
    prefix = {prefix.begin(), std::ranges::mismatch(prefix, name).in1};
  }
  // Stop at a word's end, which is also between characters.
  while (!prefix.empty() && !contains(" -_.:#/[(@", prefix.substr(prefix.size() - 1))) prefix.remove_suffix(1);
  return std::string(prefix) + '*';
}

}  // namespace

NameShape shape_of(std::string_view name) {
  NameShape shape{.pool = std::string(name)};
  std::string_view last;
  split_name(name, [&](std::string_view fixed, std::string_view variable) {
    shape.family += fixed;
    if (variable.empty()) return;
    shape.family += '*';
    last = variable;
  });
  if (!last.empty()) shape.pool.replace(static_cast<size_t>(last.data() - name.data()), last.size(), "*");
  return shape;
}

NativeShape native_shape_of(std::string_view name) {
  NativeShape shape;
  bool is_cut = false;
  split_name(name, [&](std::string_view fixed, std::string_view variable) {
    if (is_cut) return;
    shape.family += fixed;
    if (variable.empty()) return;
    // `G1 Conc#0` and `C2 CompilerThre`
    const bool is_in_word = shape.family.size() == 1 && is_upper(shape.family.front()) && variable.size() == 1;
    is_cut = !is_in_word && !shape.family.empty();
    shape.family += is_in_word ? variable : "*";
    // The JDK gives these names to threads that are in no pool.
    const bool stands_alone = is_one_of(shape.family, {"Thread-*", "Timer-*"});
    if (is_cut && (stands_alone || variable.end() != name.end())) shape.owner = variable;
  });
  constexpr size_t most_native_bytes = 15;
  if (!is_cut && name.size() >= most_native_bytes && !shape.family.ends_with('*')) shape.family += '*';
  return shape;
}

std::string common_pattern(std::span<const std::string_view> names) {
  if (names.empty()) return {};
  std::vector<std::pair<std::string_view, std::string_view>> parts;
  split_name(names.front(), [&](auto fixed, auto variable) { parts.emplace_back(fixed, variable); });
  bool is_one_family = true;
  for (const std::string_view name : names.subspan(1)) {
    size_t index = 0;
    split_name(name, [&](std::string_view fixed, std::string_view variable) {
      is_one_family &=
          index < parts.size() && parts[index].first == fixed && parts[index].second.empty() == variable.empty();
      if (is_one_family && parts[index].second != variable) parts[index].second = "*";
      ++index;
    });
    if (!is_one_family) return common_prefix_pattern(names);
  }
  std::string pattern;
  for (const auto& [fixed, variable] : parts) pattern.append(fixed).append(variable);
  return pattern;
}

}  // namespace culprit
