#pragma once

#include <string>
#include <string_view>

namespace culprit {

// `byte[][]` for `[[B`, `java.util.Map` for `java/util/Map`, and the same name for a lambda's class in every run.
std::string source_name(std::string_view name);

}  // namespace culprit
