// Memory for arrays that may be larger than the machine's.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace culprit {

// The least of what the machine and the process's cgroups have free, and of `ulimit -d`. `/proc` and `/sys` lie in
// `root`.
uint64_t free_memory_bytes(const std::string& root = "");

// An open file without a name, which therefore ends with the process. Throws Shortage.
int open_temporary_file();
[[noreturn]] void throw_no_temporary_space(int error_number);

// Grants memory up to a limit. What it cannot grant goes to temporary files.
class Workspace {
 public:
  explicit Workspace(uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}

  // Zeroed bytes, which cost nothing until they are touched. The workspace must outlive them. Throws Shortage.
  std::shared_ptr<void> allocate(size_t bytes);

 private:
  uint64_t limit_bytes_;
  std::atomic<uint64_t> granted_bytes_ = 0;
};

// An array that starts as zeros.
template <class Value>
class LargeArray {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  LargeArray() = default;
  LargeArray(Workspace& workspace, size_t size) : LargeArray(workspace.allocate(size * sizeof(Value)), size) {}
  LargeArray(std::shared_ptr<void> bytes, size_t size) : bytes_(std::move(bytes)), size_(size) {}

  [[nodiscard]] size_t size() const { return size_; }
  void shrink(size_t size) { size_ = size; }
  Value* data() { return static_cast<Value*>(bytes_.get()); }
  [[nodiscard]] const Value* data() const { return static_cast<const Value*>(bytes_.get()); }
  Value& operator[](size_t index) { return data()[index]; }
  const Value& operator[](size_t index) const { return data()[index]; }
  [[nodiscard]] std::span<const Value> all() const { return {data(), size_}; }

 private:
  std::shared_ptr<void> bytes_;
  size_t size_ = 0;
};

}  // namespace culprit
