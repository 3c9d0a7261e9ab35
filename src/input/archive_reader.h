#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/source.h"

struct archive;

namespace culprit {

// A tar or zip archive, read as a stream.
class ArchiveReader {
 public:
  static bool recognises(Source& source);

  explicit ArchiveReader(Source& packed);

  // Moves to the next regular file and gives its name.
  std::optional<std::string> next_member();
  // The contents of that file.
  Source member();
  // What was wrong with the archive itself, or empty.
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  std::string describe_failure();

  Source& packed_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
  bool has_failed_ = false;
  std::string error_;
};

}  // namespace culprit
