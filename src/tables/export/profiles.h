// Stacks with weights, in the two forms that flame graph tools read.
#pragma once

#include "tables/dataset.h"

namespace culprit {

struct StackProfile {
  std::string name;       // `threads-2`, `cpu`
  std::string_view type;  // what the weights are: `threads`
  std::string_view unit;  // `count`, `bytes` or `nanoseconds`
  std::optional<Timestamp> time;
  Groups<const Stack*, double> weights;
};

// One for each dump and Go profile, and for each flame graph of the recordings.
std::vector<StackProfile> stack_profiles_of(const ProcessSource& source);

// A line for each stack: its functions from the outermost in, with `;` between them, and the weight.
std::string as_folded(const StackProfile& profile);
// Google's profile.proto, uncompressed.
std::string as_pprof(const StackProfile& profile);

}  // namespace culprit
