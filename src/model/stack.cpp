#include "model/stack.h"

#include <fmt/core.h>

#include "base/scan.h"

namespace culprit {

std::string_view Frame::class_name() const {
  return kind == FrameKind::native_code ? std::string_view() : before_last(function.view(), '.');
}

std::string_view Frame::method() const {
  return kind == FrameKind::native_code ? function.view() : after_last(function.view(), '.');
}

std::string_view Frame::short_name() const { return function.view().substr(class_name().rfind('.') + 1); }

std::string Frame::place() const {
  if (kind == FrameKind::native_method) return "Native Method";
  if (!line) return file.str();
  return file.empty() ? fmt::format("line {}", *line) : fmt::format("{}:{}", file.view(), *line);
}

std::string Frame::text() const {
  const std::string where = place();
  return where.empty() ? function.str() : fmt::format("{}({})", function.view(), where);
}

std::string Frame::short_text() const { return text().substr(function.view().size() - short_name().size()); }

std::string_view simple_class_name(std::string_view class_name) { return after_last(class_name, '.'); }

}  // namespace culprit
