#include "app/explain.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "diagnosis/rule.h"

namespace culprit {

std::string explain_rule(std::string_view id) {
  const auto page = rule_page(id);
  if (!page) throw UsageError(fmt::format("there is no rule `{}`; `culprit explain` lists them", id));
  return std::string(*page);
}

std::string list_rules() {
  std::string text;
  for (const Rule& rule : all_rules()) text += fmt::format("{:<25}{}\n", rule.id, rule_summary(rule.id));
  return text;
}

}  // namespace culprit
