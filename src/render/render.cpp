#include "render/render.h"

namespace culprit {

std::string render(const Report& report, const RenderOptions& options) {
  switch (options.format) {
    case OutputFormat::json:
      return render_json(report);
    case OutputFormat::markdown:
      return render_markdown(report, options);
    case OutputFormat::html:
      return render_html(report, false);
    case OutputFormat::junit:
      return render_junit(report, options);
    default:
      return render_text(report, options);
  }
}

}  // namespace culprit
