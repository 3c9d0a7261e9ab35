#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/rules/rules.h"

namespace culprit {

void check_heap_waste(const Facts& facts, Findings& findings) {
  const HeapFacts* heap = facts.memory().last_heap_dump();
  if (heap == nullptr) return;
  std::vector<std::string> parts;
  Finding finding;
  for (const Waste& waste : heap->waste) {
    constexpr uint64_t notable_bytes = uint64_t{16} << 20U;
    if (waste.bytes < notable_bytes || heap->dump->share_of(waste.bytes) < 0.05) continue;
    parts.push_back(fmt::format("{}{} {} {}", waste.is_estimate ? "about " : "",
                                format_bytes(static_cast<double>(waste.bytes)),
                                waste.is_on_heap ? "in" : "outside the heap in", waste.kind));
    finding.cite(heap->dump->quote(std::string(waste.kind)), counted(waste.objects, "object"));
  }
  if (parts.empty()) return;
  finding.judgement = {Severity::info, Confidence::high};
  finding.title = "there is " + listed(parts);
  finding.explanation = "This is no fault, but the same data could take less.";
  finding.remedy =
      "Share equal strings, make collections when they are first needed, use primitive arrays, and pool direct "
      "buffers.";
  findings.push_back(std::move(finding));
}

}  // namespace culprit
