#include "input/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/failure.h"
#include "base/hash.h"
#include "base/scan.h"
#include "input/random_file.h"

namespace culprit {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

class FileLister {
 public:
  void add_named(const std::string& path) {
    struct stat status {};
    const bool found = (path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) == 0;
    if (!found && errno != EACCES) throw UsageError(fmt::format("{}: {}", path, last_system_error()));
    if (found && !is_new(status)) return;
    if (found && S_ISDIR(status.st_mode)) return add_folder(path);
    files_.push_back({path});
  }

  std::vector<InputFile> take() && { return std::move(files_); }

 private:
  // Remembering what was seen also ends loops of symbolic links.
  bool is_new(const struct stat& status) { return seen_.emplace(status.st_dev, status.st_ino).second; }

  void add_folder(const std::string& folder) {
    std::vector<std::string> children;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      children.push_back(entry->path().string());
    }
    if (error) files_.push_back({folder, "a folder that cannot be listed: " + error.message()});
    if (!error && children.empty()) files_.push_back({folder, "an empty folder"});
    std::ranges::sort(children, naturally_less);
    for (const std::string& child : children) add_found(child);
  }

  void add_found(const std::string& path) {
    struct stat status {};
    std::error_code ignored;
    if (stat(path.c_str(), &status) != 0) {
      files_.push_back({path});
    } else if (S_ISDIR(status.st_mode) && std::filesystem::is_symlink(path, ignored)) {
      // A copy of /proc/PID holds links to the root and the working folder.
      files_.push_back({path, "a link to a folder; name it to have it read"});
    } else if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
      files_.push_back({path, "a pipe, socket or device; name it to have it read"});
    } else if (is_new(status)) {
      S_ISDIR(status.st_mode) ? add_folder(path) : files_.push_back({path});
    }
  }

  std::vector<InputFile> files_;
  HashSet<std::pair<dev_t, ino_t>> seen_;
};

class OpenFile {
 public:
  explicit OpenFile(const std::string& path)
      : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
        open_error_(descriptor_ < 0 ? last_system_error() : "") {}
  ~OpenFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  [[nodiscard]] std::shared_ptr<const RandomFile> random_access() const {
    struct stat status {};
    const bool is_regular =
        fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0;
    return is_regular ? std::make_shared<RandomFile>(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)) : nullptr;
  }

  size_t read_into(std::span<char> buffer, std::string& error) const {
    ssize_t size = -1;
    while (descriptor_ >= 0 && (size = read(descriptor_, buffer.data(), buffer.size())) < 0 && errno == EINTR) {
    }
    if (size >= 0) return static_cast<size_t>(size);
    error = descriptor_ < 0 ? "cannot be opened: " + open_error_ : "cannot be read: " + last_system_error();
    return 0;
  }

 private:
  int descriptor_;
  std::string open_error_;
};

}  // namespace

std::vector<InputFile> list_files(const std::vector<std::string>& paths) {
  std::vector<std::string> ordered = paths;
  std::ranges::sort(ordered, naturally_less);
  FileLister lister;
  for (const std::string& path : ordered) lister.add_named(path);
  return std::move(lister).take();
}

Source open_file(const std::string& path, Progress& progress) {
  const auto file = std::make_shared<OpenFile>(path);
  Source source([file, &progress](std::span<char> buffer, std::string& error) {
    const size_t size = file->read_into(buffer, error);
    progress.bytes_read += size;
    return size;
  });
  source.file = file->random_access();
  return source;
}

}  // namespace culprit
