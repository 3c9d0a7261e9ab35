#pragma once

#include <span>
#include <string>
#include <string_view>

namespace culprit {

struct NameShape {
  std::string family;  // every number and id is a star: `pool-*-thread-*`
  std::string pool;    // only the last is: `pool-3-thread-*`
};

NameShape shape_of(std::string_view name);

// One pattern for all the names, with stars only where they differ: `http-nio-8080-exec-*`.
std::string common_pattern(std::span<const std::string_view> names);

}  // namespace culprit
