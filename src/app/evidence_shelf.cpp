#include "app/evidence_shelf.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/wording.h"

namespace culprit {
namespace {

[[noreturn]] void refuse_as_no_evidence(const Report& report) {
  std::vector<std::string> reasons;
  reasons.reserve(report.evidence.size());
  for (const EvidenceEntry& entry : report.evidence)
    reasons.push_back(fmt::format("{} {}", code(report.short_path(entry.path)), joined(entry.problems, "; ")));
  throw UsageError("none of this is evidence that can be read: " + listed(reasons));
}

}  // namespace

EvidenceShelf::EvidenceShelf(const std::vector<std::string>& folders, ReadSettings settings)
    : confinement_(folders), settings_(std::move(settings)) {
  settings_.read_core = [](const std::string& path, Source& core, Workspace&, const MemberVisitor& visit) {
    core.fail(
        "is a core file, which needs libraries from outside these folders; `culprit capture` makes a bundle of it");
    visit(path, core);
  };
}

Exploration& EvidenceShelf::open(const std::vector<std::string>& paths, Progress& progress) {
  const std::vector<InputFile> files = confinement_.list(paths);
  Loaded wanted;
  for (const InputFile& file : files) {
    std::error_code ignored;
    wanted.paths.push_back(file.path);
    if (file.skip_reason.empty())
      wanted.versions.emplace_back(std::filesystem::file_size(file.path, ignored),
                                   std::filesystem::last_write_time(file.path, ignored));
  }
  const auto known = std::ranges::find(loaded_, wanted.paths, &Loaded::paths);
  if (known != loaded_.end() && known->versions == wanted.versions) {
    loaded_.splice(loaded_.begin(), loaded_, known);
    return *known->exploration;
  }
  // Room is made first, since each may hold a heap dump.
  constexpr size_t most_loaded = 3;
  if (known != loaded_.end()) loaded_.erase(known);
  if (loaded_.size() == most_loaded) loaded_.pop_back();
  const auto open_confined = [&](const std::string& path, Progress&) { return confinement_.open(path); };
  wanted.exploration =
      std::make_unique<Exploration>(load_files(files, settings_, progress, open_confined), settings_, Details{});
  if (!wanted.exploration->report().has_evidence()) refuse_as_no_evidence(wanted.exploration->report());
  return *loaded_.emplace_front(std::move(wanted)).exploration;
}

}  // namespace culprit
