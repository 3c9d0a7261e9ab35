#include "capture/jvm/scratch_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <random>

#include "base/wording.h"
#include "capture/as_owner.h"
#include "capture/capture.h"

namespace culprit {
namespace {

// Only small files may go to a folder in memory.
bool has_room_for(const Descriptor& folder, double bytes) {
  constexpr double most_in_memory = 64 << 20U;
  const auto space = free_space_at(folder);
  return space && static_cast<double>(space->bytes) >= bytes && (bytes <= most_in_memory || !space->is_in_memory);
}

}  // namespace

std::string unique_suffix() { return fmt::format("{:08x}", std::random_device()()); }

ScratchFolder::ScratchFolder(const Target& target, double bytes, const std::function<void()>& before_removal)
    : target_(target), name_(".culprit-" + unique_suffix()) {
  for (const std::string& place : {std::string("/tmp"), std::string("/var/tmp"), target.link("cwd")}) {
    parent_ = target.open_in_root(parent_path_ = place, O_PATH | O_DIRECTORY);
    // The JVM splits commands at spaces, and expands `%p`.
    if (place.find_first_of(" \"'%=\n") != std::string::npos || !has_room_for(parent_, bytes)) continue;
    janitor_.emplace([this, before_removal] {
      before_removal();
      remove();
    });
    if (const AsOwner owner(target); mkdirat(parent_.get(), name_.c_str(), S_IRWXU) == 0) return;
    janitor_.reset();
  }
  throw StepError(fmt::format("the JVM can write {} to disk in none of its /tmp, /var/tmp and working folder",
                              format_bytes(bytes)));
}

Descriptor ScratchFolder::open_folder() const {
  return Descriptor(openat(parent_.get(), name_.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

void ScratchFolder::write(const std::string& name, std::string_view text) const {
  const AsOwner owner(target_);
  const Descriptor file(openat(open_folder().get(), name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR));
  if (!file || ::write(file.get(), text.data(), text.size()) != std::ssize(text))
    throw StepError("cannot write " + path_of(name));
}

std::shared_ptr<const RandomFile> ScratchFolder::take(const std::string& name) const {
  const AsOwner owner(target_);
  const Descriptor folder = open_folder();
  Descriptor file = reopen_regular(Descriptor(openat(folder.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)));
  unlinkat(folder.get(), name.c_str(), 0);
  return file ? std::make_shared<RandomFile>(file.release()) : nullptr;
}

void ScratchFolder::remove() const {
  const AsOwner owner(target_);
  const Descriptor folder = open_folder();
  for (const std::string& name : names_in(folder)) unlinkat(folder.get(), name.c_str(), 0);
  unlinkat(parent_.get(), name_.c_str(), AT_REMOVEDIR);
}

}  // namespace culprit
