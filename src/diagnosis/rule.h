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

// Of each dump in turn, or of the whole process, or none.
struct Check {
  constexpr Check() = default;
  constexpr Check(void (*check)(const Moment&, Findings&)) : of_moment(check) {}
  constexpr Check(void (*check)(const Facts&, Findings&)) : of_process(check) {}

  [[nodiscard]] bool exists() const { return of_moment != nullptr || of_process != nullptr; }

  void (*of_moment)(const Moment&, Findings&) = nullptr;
  void (*of_process)(const Facts&, Findings&) = nullptr;
};

// Its page is docs/rules/ID.md.
struct Rule {
  std::string_view id;
  Check jvm;
  Check go;
  Check history;  // of `culprit watch`, on either runtime

  [[nodiscard]] const Check& check_for(bool is_go, bool is_watched) const {
    return is_watched ? history : is_go ? go : jvm;
  }
};

std::span<const Rule> all_rules();

// The sentence that opens its page.
std::string_view rule_summary(std::string_view id);
// The rule's page, in Markdown.
std::optional<std::string_view> rule_page(std::string_view id);

}  // namespace culprit
