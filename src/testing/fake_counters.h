#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace culprit {

using FakeCounters = std::map<std::string, std::variant<int64_t, std::string>>;

// An `hsperfdata` file.
std::string fake_perf_data(const FakeCounters& counters);

}  // namespace culprit
