#include "capture/watch/history_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <system_error>

#include "base/failure.h"
#include "formats/history/history.h"

namespace culprit {
namespace {

bool append_lines(const Descriptor& file, std::string_view lines) {
  while (!lines.empty()) {
    const ssize_t size = write(file.get(), lines.data(), lines.size());
    if (size < 0 && errno != EINTR) return false;
    lines.remove_prefix(static_cast<size_t>(std::max<ssize_t>(size, 0)));
  }
  return true;
}

std::string write_failure(const std::string& path) {
  return fmt::format("cannot write {}: {}", path, std::generic_category().message(errno));
}

}  // namespace

HistoryFile::HistoryFile(std::string path, SymbolTable& symbols) : path_(std::move(path)) {
  open_and_lock();
  Source source([&](std::span<char> buffer, std::string& error) {
    const ssize_t size = read(file_.get(), buffer.data(), buffer.size());
    if (size < 0) error = std::generic_category().message(errno);
    return static_cast<size_t>(std::max<ssize_t>(size, 0));
  });
  ParsedHistory parsed = source.peek(1).empty() ? ParsedHistory() : parse_history(source, symbols);
  if (!parsed.is_readable)
    throw UsageError(
        fmt::format("{} {}. It is left as it is; name another file with -o", path_, parsed.problems.front()));
  // Writing it anew would lose what could not be read.
  if (!source.error().empty())
    throw UsageError(fmt::format("cannot read all of {}: {}; name another file with -o", path_, source.error()));
  history_ = std::move(parsed.history);
  problems_ = std::move(parsed.problems);
}

void HistoryFile::open_and_lock() {
  for (;;) {
    struct stat named {};
    if (lstat(path_.c_str(), &named) == 0 && !S_ISREG(named.st_mode))
      throw UsageError(fmt::format("{} is a folder, link or device; name a file for the history", path_));
    file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file_ || flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == ENOSPC || errno == EDQUOT)
        throw CaptureError(write_failure(path_) + "; free some space, or name another file with -o");
      throw UsageError(
          errno == EWOULDBLOCK
              ? fmt::format("another `culprit watch` is writing {}; stop it, or name another file with -o", path_)
              : write_failure(path_));
    }
    // Another watcher may have put a new file in its place, and let go of this one.
    if (!is_displaced()) return;
  }
}

bool HistoryFile::is_displaced() const {
  struct stat named {};
  struct stat opened {};
  return lstat(path_.c_str(), &named) == 0 && fstat(file_.get(), &opened) == 0 && named.st_ino != opened.st_ino;
}

bool HistoryFile::resume_or_begin(const WatchedRun& run) {
  std::vector<WatchedRun>& runs = history_.runs;
  const auto known = std::ranges::find(runs, run.identity, &WatchedRun::identity);
  const bool is_known = known != runs.end();
  if (is_known) {
    std::rotate(known, known + 1, runs.end());
  } else {
    const uint32_t number = runs.empty() ? 1 : std::ranges::max_element(runs, {}, &WatchedRun::number)->number + 1;
    runs.emplace_back(run).number = number;
  }
  save();
  return is_known;
}

void HistoryFile::add(WatchSample sample) {
  std::vector<WatchSample>& samples = run().samples;
  if (!samples.empty() && sample.seconds.low <= samples.back().seconds.high) return;
  samples.push_back(std::move(sample));
  // About once an hour. After a failure the file may end inside a line.
  constexpr size_t most_appended = 360;
  if (!failure_.empty() || ++appended_ >= most_appended || !append_lines(file_, sample_record(run(), samples.back())))
    save();
}

void HistoryFile::save() {
  coarsen(history_);
  appended_ = 0;
  failure_ = is_displaced()   ? fmt::format("another file has taken the place of {}", path_)
             : replace_file() ? ""
                              : write_failure(path_);
}

bool HistoryFile::replace_file() {
  // Always the same name, so that kills leave at most one behind.
  const std::string temporary = path_ + ".culprit-part";
  unlink(temporary.c_str());
  Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  bool is_written = file && flock(file.get(), LOCK_EX | LOCK_NB) == 0;
  write_history(history_, [&](std::string_view lines) { is_written = is_written && append_lines(file, lines); });
  if (is_written && fsync(file.get()) == 0 && rename(temporary.c_str(), path_.c_str()) == 0) {
    file_ = std::move(file);
    return true;
  }
  const int error = errno;
  unlink(temporary.c_str());
  errno = error;
  return false;
}

}  // namespace culprit
