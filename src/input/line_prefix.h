#pragma once

#include <string>
#include <string_view>

namespace culprit {

// The prefix that some logger puts before each line, learned from one example such as
// `10:00:01,250 INFO  [stdout] (main) `. Other lines match when only their numbers and padding differ.
class LinePrefix {
 public:
  void learn(std::string_view example) { example_ = example; }

  // The line without the prefix, or all of it when it has none.
  [[nodiscard]] std::string_view strip(std::string_view line) const {
    return example_.empty() ? line : strip_example(line);
  }

 private:
  [[nodiscard]] std::string_view strip_example(std::string_view line) const;

  std::string example_;
};

}  // namespace culprit
