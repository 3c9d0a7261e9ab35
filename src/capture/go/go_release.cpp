#include "capture/go/go_release.h"

#include <array>

#include "base/cursor.h"
#include "base/scan.h"

namespace culprit {
namespace {

constexpr auto go_releases = std::to_array<GoRelease>({
    {25, 0xFFFF'FFF1, 37, 40, 16, 0, 4, 23},
    {22, 0xFFFF'FFF1, 37, 40, 16, 0, 4, 22},
    {20, 0xFFFF'FFF1, 37, 40, 16, 0, 4, 21},
    {oldest_go_minor, 0xFFFF'FFF0, 35, 36, 20, 2, 12, 21},
});

}  // namespace

std::string go_version_in(std::string_view build_info) {
  constexpr uint8_t has_inline_strings = 2;
  constexpr size_t longest_version = 40;
  const Cursor header(build_info, ByteOrder::little);
  if (!build_info.starts_with("\xFF Go buildinf:") || (header.ahead(15).u8() & has_inline_strings) == 0) return {};
  Cursor strings = header.ahead(32);
  std::string_view version = strings.take(strings.varint()).substr(0, longest_version);
  // The names of experiments can follow.
  return std::string(take_while(version, [](char c) { return is_letter(c) || is_digit(c) || c == '.'; }));
}

std::optional<GoRelease> go_release_of(std::string_view version) {
  const auto minor = take(version, "go1.") ? leading_integer<int>(version) : std::nullopt;
  if (!minor || *minor > newest_go_minor) return std::nullopt;
  for (const GoRelease& release : go_releases) {
    if (*minor >= release.first_minor) return release;
  }
  return std::nullopt;
}

}  // namespace culprit
