#pragma once

#include <string>
#include <vector>

namespace culprit {

enum class ExitStatus : uint8_t {
  analysed = 0,
  failed_on_finding = 1,
  wrong_usage = 2,
  no_evidence = 3,
  capture_failed = 4
};

// The whole program, given the arguments after its name.
ExitStatus run(std::vector<std::string> arguments);

}  // namespace culprit
