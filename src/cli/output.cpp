#include "cli/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/failure.h"
#include "render/printable.h"

namespace culprit {
namespace {

bool write_all(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

bool write_file(const std::string& path, const char* mode, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool is_written = write_all(file, text);
  return std::fclose(file) == 0 && is_written;
}

[[noreturn]] void fail_to_write(std::string_view target, int error) {
  throw UsageError(fmt::format("cannot write {}: {}", target, std::generic_category().message(error)));
}

}  // namespace

void write_output(const std::string& path, std::string_view text) {
  if (path.empty()) return write_all(stdout, text) ? void() : fail_to_write("to standard output", errno);
  // A device, pipe or link cannot be replaced by renaming.
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  if (exists(status) && !is_regular_file(status))
    return write_file(path, "w", text) ? void() : fail_to_write(path, errno);
  const std::string temporary = fmt::format("{}.{}.part", path, getpid());
  if (write_file(temporary, "wx", text) && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const int error = errno;
  std::filesystem::remove(temporary, ignored);
  fail_to_write(path, error);
}

void tell(std::string_view message) {
  // A progress line may stand there.
  std::fputs(fmt::format("{}culprit: {}\n", isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "", printable(message)).c_str(),
             stderr);
}

}  // namespace culprit
