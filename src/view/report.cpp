#include "view/report.h"

#include <algorithm>
#include <array>

#include "base/scan.h"

namespace culprit {

std::string_view name_of(EvidenceStatus status) {
  return std::to_array<std::string_view>({"complete", "partial", "unreadable", "ignored"})
      .at(static_cast<size_t>(status));
}

bool Report::has_evidence() const {
  return std::ranges::any_of(
      evidence, [](const EvidenceEntry& entry) { return entry.was_read() && entry.kind != EvidenceKind::manifest; });
}

bool Report::reaches(Severity severity) const {
  return std::ranges::any_of(chains, [&](const Chain& chain) {
    return std::ranges::any_of(
        chain, [&](const ReportedFinding& link) { return link.finding.judgement.severity >= severity; });
  });
}

std::string_view Report::short_path(std::string_view path) const {
  take(path, common_folder);
  return path;
}

}  // namespace culprit
