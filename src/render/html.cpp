#include "base/scan.h"
#include "render/page_json.h"
#include "render/render.h"

namespace culprit {

std::string render_html(const Report& report, bool is_explorer) {
  static const std::string_view page =
#include "page_template.inc"
      ;
  constexpr std::string_view connect_mark = "@CONNECT@";
  constexpr std::string_view data_mark = "@PAGE@";
  const std::string_view rest = after(page, connect_mark);
  return std::string(before(page, connect_mark))
      .append(is_explorer ? "'self'" : "'none'")
      .append(before(rest, data_mark))
      .append(page_json(report, is_explorer))
      .append(after(rest, data_mark));
}

}  // namespace culprit
