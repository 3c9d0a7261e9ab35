#include "input/source.h"

#include <algorithm>
#include <cstring>

namespace culprit {

bool Source::extend() {
  // Small enough to stay in the processor's cache between the copy and the scan.
  constexpr size_t block_bytes = size_t{64} << 10U;
  if (ended_) return false;
  if (capacity_ - end_ < block_bytes) {
    const std::string_view kept = window();
    if (kept.size() + block_bytes > capacity_) {
      capacity_ = 2 * (kept.size() + block_bytes);
      auto larger = std::make_unique_for_overwrite<char[]>(capacity_);  // NOLINT(*-avoid-c-arrays)
      std::ranges::copy(kept, larger.get());
      buffer_ = std::move(larger);
    } else {
      std::memmove(buffer_.get(), kept.data(), kept.size());
    }
    begin_ = 0;
    end_ = kept.size();
  }
  end_ += pull({buffer_.get() + end_, capacity_ - end_});
  return !ended_;
}

size_t Source::pull(std::span<char> buffer) {
  const size_t size = ended_ ? 0 : pull_(buffer, error_);
  bytes_pulled_ += size;
  ended_ = size == 0;
  return size;
}

std::string_view Source::peek(size_t size) {
  while (end_ - begin_ < size && extend()) {
  }
  return window().substr(0, size);
}

size_t Source::read(std::span<char> buffer) {
  if (window().empty()) return pull(buffer);
  const size_t size = window().copy(buffer.data(), buffer.size());
  consume(size);
  return size;
}

void Source::skip_rest() {
  do {
    begin_ = end_;
  } while (extend());
}

void Source::fail(std::string reason) {
  begin_ = end_;
  ended_ = true;
  error_ = std::move(reason);
}

Source memory_source(std::string_view bytes) {
  return Source([bytes](std::span<char> buffer, std::string& /*error*/) mutable {
    const size_t size = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(size);
    return size;
  });
}

}  // namespace culprit
