#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "analysis/facts.h"
#include "diagnosis/finding.h"

namespace culprit {

// One dump, seen as the present, with the dumps before it.
struct Moment {
  const Facts& facts;
  const Series& series;
  const Snapshot& now;

  // This dump and a few before it, oldest first.
  [[nodiscard]] std::vector<const Snapshot*> recent() const;
  // Whether the dumps so far span long enough to tell a stall from a slow call.
  [[nodiscard]] bool can_show_stall() const;
};

// A thread that stands still for this long is not merely slow: few calls and locks take longer in a healthy process.
inline constexpr double stall_seconds = 5;

// A rule has one of the two checks. Its page is docs/rules/ID.md.
struct Rule {
  std::string_view id;
  void (*check_moment)(const Moment&, Findings&) = nullptr;
  void (*check_process)(const Facts&, Findings&) = nullptr;
};

std::span<const Rule> all_rules();

// The rule's page, in Markdown.
std::optional<std::string_view> rule_page(std::string_view id);

}  // namespace culprit
