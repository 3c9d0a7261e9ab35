#pragma once

#include <stdexcept>

namespace culprit {

// A request that cannot be carried out as it was made. The message says what to change.
// Trouble inside evidence is never thrown: it is recorded as a problem of that file.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A capture that cannot go on. The message names the cause and what to try.
class CaptureError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Too little memory, disk or range for one file. The message follows the file's name.
class Shortage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace culprit
