#include "tables/near_names.h"

#include <numeric>
#include <set>

#include "base/scan.h"
#include "base/wording.h"

namespace culprit {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at)
      diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (c == to[at - 1] ? 0 : 1)}));
  }
  return row.back();
}

}  // namespace

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

std::string hint_for(std::string_view unknown, const std::vector<std::string>& names,
                     std::string_view if_none_is_near) {
  constexpr size_t longest_name = 64;
  const std::string wanted = in_lower_case(unknown.substr(0, longest_name));
  std::set<std::pair<size_t, std::string_view>> near;
  for (const std::string& name : names) {
    const size_t distance = edit_distance(wanted, name);
    const bool is_part = std::min(wanted.size(), name.size()) > 1 && (contains(name, wanted) || contains(wanted, name));
    if (distance > 0 && (is_part || distance <= (wanted.size() + 2) / 3)) near.emplace(distance, name);
  }
  if (near.empty()) return std::string(if_none_is_near);
  constexpr size_t most_names = 3;
  std::vector<std::string> offered;
  for (const auto& entry : near) {
    if (offered.size() < most_names) offered.push_back(code(entry.second));
  }
  return "; did you mean " + joined(offered, " or ") + '?';
}

}  // namespace culprit
