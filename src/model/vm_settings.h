#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/symbol.h"

namespace culprit {

struct Runtime {
  Symbol version;  // as printed
  std::optional<int> java_release;
  bool is_go = false;
};

enum class Collector : uint8_t { unknown, serial, parallel, cms, g1, shenandoah, zgc, openj9, go };

// `G1`
std::string_view name_of(Collector collector);

// The `-XX` flags that are switches (0 or 1) or numbers. Flags with text are never kept: they can hold secrets.
using VmFlags = std::map<std::string, double, std::less<>>;

}  // namespace culprit
