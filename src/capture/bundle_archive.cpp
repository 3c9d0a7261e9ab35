#include "capture/bundle_archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/chrono.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>
#include <system_error>

#include "base/failure.h"
#include "base/scan.h"
#include "capture/parallel_gzip.h"
#include "formats/manifest/manifest.h"
#include "input/limits.h"

namespace culprit {
namespace {

std::string host_name() {
  utsname host{};
  uname(&host);
  return host.nodename;
}

bool write_member(archive* packer, const std::string& path, const RandomFile& file) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), path.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | S_IRUSR | S_IWUSR);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.size()));
  archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
  if (archive_write_header(packer, entry.get()) < ARCHIVE_WARN) return false;
  std::vector<char> block;
  for (uint64_t offset = 0; offset < file.size(); offset += block.size()) {
    block.resize(std::min<uint64_t>(mebibyte, file.size() - offset));
    file.read(offset, block);
    if (archive_write_data(packer, block.data(), block.size()) < 0) return false;
  }
  return true;
}

// Returns 0, or the number of the error.
int write_archive(const Bundle& bundle, const std::string& name, int file) {
  ParallelGzip gzip(file);
  const std::unique_ptr<archive, int (*)(archive*)> packer(archive_write_new(), archive_write_free);
  archive_write_set_format_pax_restricted(packer.get());
  archive_write_set_bytes_per_block(packer.get(), 0);
  const auto pass_on = [](archive*, void* out, const void* bytes, size_t size) -> la_ssize_t {
    return static_cast<ParallelGzip*>(out)->add({static_cast<const char*>(bytes), size}) ? static_cast<la_ssize_t>(size)
                                                                                         : -1;
  };
  bool is_written = archive_write_open(packer.get(), &gzip, nullptr, pass_on, nullptr) == ARCHIVE_OK;
  for (const Bundle::Member& member : bundle.members())
    is_written = is_written && write_member(packer.get(), name + "/" + member.name, *member.file);
  if (is_written && archive_write_close(packer.get()) == ARCHIVE_OK && gzip.finish()) return 0;
  return gzip.error != 0 ? gzip.error : EIO;
}

int write_archive_file(const Bundle& bundle, const std::string& name, const std::string& path) {
  // A device or pipe cannot be replaced by renaming.
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return file ? write_archive(bundle, name, file.get()) : errno;
  }
  std::string temporary = path + ".part-XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return errno;
  int error = write_archive(bundle, name, file.get());
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

std::string bundle_name(pid_t pid) {
  std::string host(before(host_name(), "."));
  std::ranges::replace_if(
      host, [](char c) { return !is_letter(c) && !is_digit(c); }, '-');
  return fmt::format("culprit-{}-{}-{:%Y%m%dT%H%M%SZ}", host, pid, fmt::gmtime(std::time(nullptr)));
}

void add_manifest(Bundle& bundle, const CaptureFacts& facts) {
  using Json = nlohmann::ordered_json;
  const auto rounded = [](double seconds) { return std::round(seconds * 1000) / 1000; };
  if (!facts.failure.empty()) bundle.record({"further evidence", 0, facts.failure});
  const std::time_t started = std::time(nullptr) - std::lround(facts.seconds);
  Json manifest{{"format", bundle_format},
                {"version", bundle_version},
                {"culprit", CULPRIT_VERSION},
                {"host", host_name()},
                {"pid", facts.pid},
                {"inner_pid", facts.inner_pid},
                {"started", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(started))},
                {"seconds", rounded(facts.seconds)},
                {"steps", Json::array()},
                {"files", Json::array()}};
  for (const Bundle::Step& step : bundle.steps()) {
    Json& entry = manifest["steps"].emplace_back(Json{{"name", step.name}, {"seconds", rounded(step.seconds)}});
    if (!step.failure.empty()) entry[step.was_skipped ? "skipped" : "failure"] = step.failure;
  }
  for (const Bundle::Member& member : bundle.members())
    manifest["files"].push_back({{"name", member.name}, {"bytes", member.file->size()}});
  bundle.add("manifest.json", manifest.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
}

void save_bundle(const Bundle& bundle, const std::string& name, const std::string& path) {
  const int error = path.empty() ? write_archive(bundle, name, STDOUT_FILENO) : write_archive_file(bundle, name, path);
  if (error != 0)
    throw CaptureError(fmt::format("cannot write {}: {}", path.empty() ? "to standard output" : path,
                                   std::generic_category().message(error)));
}

}  // namespace culprit
