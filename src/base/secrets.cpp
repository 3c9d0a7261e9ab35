#include "base/secrets.h"

#include <re2/re2.h>

#include <algorithm>

namespace culprit {

bool may_hold_secret(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c == '=' || c == '@' || c == ':' || c == ' '; });
}

std::string mask_secrets(std::string_view text) {
  static const RE2::Options bytes(RE2::Latin1);
  static const RE2 url_password(R"((://[^/:@\s]*:|jdbc:oracle:\w+:\w+/)(?:[^\s/]+|[^\s\d]\S*)@|(https?://)[^\s/:@]+@)",
                                bytes);
  static const RE2 named_secret(
      R"re((?i)((?:passw(?:or)?d|pwd|secret|token|credentials?|signature|session_?id|authorization|)re"
      R"re((?:api|access|private|secret|account)[-_]?key|[?&;](?:key|sig|auth|code|pass|jwt)))re"
      R"re(["']?[=:] ?["']?(?:(?:bearer|basic) )?|\bbearer )[^\s&;,"')\]]+)re",
      bytes);
  std::string masked(text);
  RE2::GlobalReplace(&masked, url_password, R"(\1\2***@)");
  RE2::GlobalReplace(&masked, named_secret, R"(\1***)");
  return masked;
}

}  // namespace culprit
