#pragma once

#include <string>
#include <string_view>

namespace culprit {

// The rule's page in Markdown. Throws UsageError for an unknown rule.
std::string explain_rule(std::string_view id);

// Each rule with the sentence that opens its page.
std::string list_rules();

}  // namespace culprit
