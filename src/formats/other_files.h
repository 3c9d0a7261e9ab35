#pragma once

#include <string_view>

#include "input/source.h"

namespace culprit {

struct OtherFile {
  std::string_view description;
  bool is_text = false;  // evidence may still lie further in
};

// What a file looks like from its first bytes, for the message that is given if it holds no evidence.
OtherFile describe_other_file(std::string_view head);

bool is_core_file(Source& source);

}  // namespace culprit
