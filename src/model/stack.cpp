#include "model/stack.h"

#include <fmt/core.h>

#include "base/scan.h"

namespace culprit {

std::string_view Frame::go_package() const {
  const std::string_view name = function.view();
  return name.substr(0, name.find('.', name.rfind('/') + 1));
}

std::string_view Frame::class_name() const {
  if (kind == FrameKind::go) {
    const size_t receiver_end = function.view().find(").");
    return receiver_end == std::string_view::npos ? go_package() : function.view().substr(0, receiver_end + 1);
  }
  return kind == FrameKind::native_code ? std::string_view() : before_last(function.view(), '.');
}

std::string_view Frame::method() const {
  if (kind == FrameKind::go) return function.view().substr(std::min(class_name().size() + 1, function.view().size()));
  return kind == FrameKind::native_code ? function.view() : after_last(function.view(), '.');
}

std::string_view Frame::short_name() const {
  if (kind != FrameKind::go) return function.view().substr(class_name().rfind('.') + 1);
  // A module's major version is no name: `ants/v2`.
  const std::string_view package = go_package();
  const std::string_view last = after_last(package, '/');
  const bool is_version = last.starts_with('v') && whole_integer(last.substr(1));
  return function.view().substr((is_version ? before_last(package, '/') : package).rfind('/') + 1);
}

std::string Frame::place() const {
  if (kind == FrameKind::native_method) return "Native Method";
  const std::string_view name = kind == FrameKind::go ? after_last(file.view(), '/') : file.view();
  if (!line) return std::string(name);
  return name.empty() ? fmt::format("line {}", *line) : fmt::format("{}:{}", name, *line);
}

std::string Frame::text() const {
  const std::string where = place();
  return where.empty() ? function.str() : fmt::format("{}({})", function.view(), where);
}

std::string Frame::short_text() const { return text().substr(function.view().size() - short_name().size()); }

std::string_view simple_class_name(std::string_view class_name) { return after_last(class_name, '.'); }

}  // namespace culprit
