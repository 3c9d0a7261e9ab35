#include "formats/jfr/jfr.h"

namespace culprit {

bool is_jfr(std::string_view head) { return head.starts_with(std::string_view("FLR\0", 4)); }

void read_jfr(Source& /*source*/, const ReadContext& context, const ReadSettings& /*settings*/) {
  context.file.looks_like = "a Flight Recorder file, which this version does not read";
}

}  // namespace culprit
