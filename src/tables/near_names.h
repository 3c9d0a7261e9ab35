#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit {

// Ends a message about an unknown name: "; did you mean `state` or `stack`?".
std::string hint_for(std::string_view unknown, const std::vector<std::string>& names,
                     std::string_view if_none_is_near = "; `culprit query --schema` lists what there is");

std::string in_lower_case(std::string_view text);

}  // namespace culprit
