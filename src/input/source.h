#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace culprit {

class RandomFile;

// A stream of bytes behind a window that readers look into and consume. It need not be seekable.
class Source {
 public:
  // Fills the start of the buffer and returns how much it wrote. It returns 0 at the end, and sets `error` if that
  // end is premature.
  using Pull = std::function<size_t(std::span<char> buffer, std::string& error)>;

  explicit Source(Pull supply) : pull_(std::move(supply)) {}

  // The unconsumed bytes that are at hand. Valid until the next call of `peek`, `extend` or `read`.
  [[nodiscard]] std::string_view window() const { return {buffer_.get() + begin_, end_ - begin_}; }
  void consume(size_t size) { begin_ += size; }

  // Adds more bytes to the window, or returns false at the end.
  bool extend();
  // The next `size` bytes, or all that remain.
  std::string_view peek(size_t size);
  // Consumes bytes into the buffer; returns 0 at the end.
  size_t read(std::span<char> buffer);
  void skip_rest();
  [[nodiscard]] uint64_t bytes_pulled() const { return bytes_pulled_; }

  // Ends the stream here, with a reason.
  void fail(std::string reason);
  // Why the stream ended early, or empty.
  [[nodiscard]] const std::string& error() const { return error_; }

  // The same bytes, if they are those of a regular file.
  std::shared_ptr<const RandomFile> file;

 private:
  size_t pull(std::span<char> buffer);

  Pull pull_;
  std::unique_ptr<char[]> buffer_;  // NOLINT(*-avoid-c-arrays): a vector would zero what is about to be overwritten
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t bytes_pulled_ = 0;
  bool ended_ = false;
  std::string error_;
};

// A source over text that outlives it.
Source memory_source(std::string_view bytes);

}  // namespace culprit
