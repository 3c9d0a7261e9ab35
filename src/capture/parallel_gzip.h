#pragma once

#include <string>
#include <string_view>

namespace culprit {

// Writes gzip, as one member for every few megabytes, so that several cores can compress a heap dump.
class ParallelGzip {
 public:
  explicit ParallelGzip(int file) : file_(file) {}

  // Both return false, with the reason in `error`, if the file cannot be written.
  bool add(std::string_view bytes);
  bool finish();

  int error = 0;

 private:
  int file_;
  std::string pending_;
};

}  // namespace culprit
