#include "diagnosis/fingerprint.h"

#include <fmt/core.h>

#include "analysis/thread_names.h"
#include "base/scan.h"

namespace culprit {
namespace {

// Digits within a name, as in `S3Client`, are part of it. Proxies and accessors are numbered as they are made.
std::string without_numbers(std::string_view text) {
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c); };
  std::string kept;
  while (!text.empty()) {
    const std::string_view word = take_while(text, is_in_word);
    const std::string shape = shape_of(word).family;
    kept += shape == "*" || word.starts_with("Proxy") || word.starts_with("Generated") ? std::string_view(shape) : word;
    kept += take_while(text, std::not_fn(is_in_word));
  }
  return kept;
}

// Later culprits depend on which kinds of evidence are at hand, and a flag on whether a cause was found.
std::string identity_of(const Finding& finding) {
  if (!finding.subject.empty()) return without_numbers(finding.subject);
  for (const auto& [kind, name] : finding.culprits) {
    if (kind != CulpritKind::flag) return kind == CulpritKind::thread ? shape_of(name).family : without_numbers(name);
  }
  return {};
}

}  // namespace

std::string fingerprint_of(const Finding& finding) {
  // FNV-1a, since the libraries' hashes may differ from one run or build to the next.
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : fmt::format("{} {}", finding.rule, identity_of(finding)))
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace culprit
