#include "base/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/scan.h"
#include "base/timestamp.h"

namespace culprit {
namespace {

// One decimal below ten, none above.
std::string rounded(double value) {
  constexpr double largest_count = 1e15;
  if (value >= 9.95) return format_count(static_cast<size_t>(std::round(std::min(value, largest_count))));
  const auto tenths = static_cast<int>(std::round(std::max(value, 0.0) * 10));
  return tenths % 10 == 0 ? std::to_string(tenths / 10) : fmt::format("{}.{}", tenths / 10, tenths % 10);
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// Names tend to differ at their ends.
std::string without_middle(std::string_view name, size_t most) {
  if (name.size() <= most) return std::string(name);
  std::string_view end = name.substr(name.size() - most / 2);
  take_while(end, continues_character);
  return shortened(name, most - most / 2).append(end);
}

}  // namespace

std::string format_count(size_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_duration(double seconds) {
  if (seconds > 0 && seconds < 1e-4) return rounded(seconds * 1e6) + " us";
  if (seconds < 1) return rounded(seconds * 1000) + " ms";
  if (seconds < 2 * seconds_per_minute) return rounded(seconds) + " s";
  if (seconds < 2 * seconds_per_hour) return rounded(seconds / seconds_per_minute) + " min";
  if (seconds < 2 * seconds_per_day) return rounded(seconds / seconds_per_hour) + " h";
  return rounded(seconds / seconds_per_day) + " days";
}

std::string format_rate(double per_second) {
  if (per_second >= 1) return rounded(per_second) + " a second";
  if (per_second * seconds_per_minute >= 1) return rounded(per_second * seconds_per_minute) + " a minute";
  if (per_second * seconds_per_hour >= 10) return rounded(per_second * seconds_per_hour) + " an hour";
  return rounded(per_second * seconds_per_day) + " a day";
}

std::string format_bytes(double bytes) {
  constexpr auto units = std::to_array<std::string_view>({"bytes", "KiB", "MiB", "GiB", "TiB"});
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", rounded(bytes), units.at(unit));
}

std::string format_byte_rate(double per_second) {
  constexpr double mebibyte = 1 << 20;
  if (per_second >= mebibyte) return format_bytes(per_second) + " a second";
  if (per_second * seconds_per_minute >= mebibyte) return format_bytes(per_second * seconds_per_minute) + " a minute";
  return per_second * seconds_per_hour >= mebibyte ? format_bytes(per_second * seconds_per_hour) + " an hour"
                                                   : format_bytes(per_second * seconds_per_day) + " a day";
}

std::string format_share(double share) {
  // Near the whole, the difference is what matters.
  return share > 0.99 && share < 0.99995 ? fmt::format("{:.2f}%", share * 100) : rounded(share * 100) + "%";
}

std::string code(std::string_view name) {
  constexpr size_t longest_name = 100;
  std::string text = name.empty() ? "(unnamed)" : without_middle(name, longest_name);
  std::ranges::replace(text, '`', '\'');
  return '`' + text + '`';
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != &items.front()) text += separator;
    text += item;
  }
  return text;
}

std::string listed(const std::vector<std::string>& items, size_t most) {
  if (items.size() < 2) return joined(items, "");
  const size_t leading = std::min(items.size() - 1, most);
  const std::string last = items.size() > most ? format_count(items.size() - most) + " more" : items.back();
  return joined({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(leading)}, ", ") + " and " + last;
}

std::string shortened(std::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  constexpr std::string_view ellipsis = "...";
  size_t size = most - std::min(most, ellipsis.size());

  while (size > 0 && continues_character(text[size])) --size;
  return std::string(text.substr(0, size)).append(ellipsis);
}

std::string shortened_sentence(std::string_view sentence, size_t most) {
  std::string text(sentence);
  constexpr size_t shortest_name = 8;
  for (size_t longest_name = most / 2; text.size() > most && longest_name >= shortest_name; longest_name -= 2) {
    text.clear();
    for (std::string_view rest = sentence; !rest.empty();) {
      text += take_field(rest, '`');
      if (!rest.empty()) text += code(without_middle(take_field(rest, '`'), longest_name));
    }
  }
  return shortened(text, most);
}

}  // namespace culprit
