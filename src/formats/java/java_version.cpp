#include "formats/java/java_version.h"

#include "base/scan.h"

namespace culprit {
namespace {

std::optional<int> release_of(std::string_view version) {
  const auto major = take_integer<int>(version);
  if (!major) return std::nullopt;
  const auto minor = take(version, ".") ? take_integer<int>(version) : std::nullopt;
  if (*major == 1) return minor;
  if (!minor || !version.starts_with("-b")) return major;
  // HotSpot 10 to 20 shipped in JDK 6, 21 to 24 in JDK 7, and 25 in JDK 8.
  if (*major <= 20) return 6;
  return *major <= 24 ? 7 : 8;
}

}  // namespace

Runtime java_runtime(std::string_view version, SymbolTable& symbols) {
  constexpr size_t longest_version = 64;
  version = take_word(version).substr(0, longest_version);
  const auto release = release_of(version);
  return release ? Runtime{symbols.intern(version), release} : Runtime{};
}

}  // namespace culprit
