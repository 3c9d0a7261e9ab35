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

// Linux keeps 15 bytes of a name, so what follows a number is cut ever shorter as the number grows. Only the part
// before it stays the same.
struct NativeShape {
  std::string family;  // `pool-*`
  std::string owner;   // `3` in `pool-3-thread-1`; empty where the number may only count the workers of one pool
};

NativeShape native_shape_of(std::string_view name);

// One pattern for all the names, with stars only where they differ: `http-nio-8080-exec-*`.
std::string common_pattern(std::span<const std::string_view> names);

}  // namespace culprit
