#pragma once

#include <unistd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace culprit {

// Owns a file descriptor. A negative one stands for a failure, whose reason is still in `errno`.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] int release() { return std::exchange(number_, -1); }

  // All that is left to read, up to `most` bytes. Nothing if a read fails.
  [[nodiscard]] std::optional<std::string> read_all(size_t most = size_t{256} << 20U) const;

 private:
  int number_ = -1;
};

// Whether a read of the file comes back in time. One that does not is left to a thread of its own.
bool answers_within(Descriptor file, double seconds);

struct FreeSpace {
  uint64_t bytes = 0;
  bool is_in_memory = false;  // where a file counts against the memory limit of the process that writes it
};

// Of the file system that holds the file or folder.
std::optional<FreeSpace> free_space_at(const Descriptor& place);

// A small file of our own view of the system; empty if it cannot be read.
std::string read_host_file(const std::string& path);

}  // namespace culprit
