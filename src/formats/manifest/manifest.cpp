#include "formats/manifest/manifest.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/scan.h"
#include "base/wording.h"
#include "input/limits.h"

namespace culprit {

bool is_manifest(std::string_view head) {
  constexpr size_t opening_bytes = 64;
  return head.starts_with('{') && contains(head.substr(0, opening_bytes), fmt::format("\"{}\"", bundle_format));
}

void read_manifest(Source& source, const ReadContext& context) {
  try {
    const nlohmann::json manifest = nlohmann::json::parse(source.peek(mebibyte));
    if (manifest.at("version").get<int>() > bundle_version)
      context.add_problem(EvidenceKind::manifest,
                          "is from a later culprit, so this one may not read all of the bundle");
    context.file.captured_pid = manifest.at("pid").get<uint32_t>();
    constexpr size_t longest_failure = 500;
    for (const nlohmann::json& step : manifest.at("steps")) {
      if (!step.contains("failure")) continue;
      const std::string text =
          fmt::format("no {}: {}", step.at("name").get<std::string>(), step["failure"].get<std::string>());
      context.add_problem(EvidenceKind::manifest, shortened(text, longest_failure));
    }
  } catch (const nlohmann::json::exception&) {
    context.add_problem(EvidenceKind::manifest, "is cut short or damaged");
  }
}

}  // namespace culprit
