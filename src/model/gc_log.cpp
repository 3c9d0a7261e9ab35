#include "model/gc_log.h"

#include <array>

namespace culprit {

std::string_view name_of(Collector collector) {
  return std::to_array<std::string_view>(
             {"unknown", "Serial", "Parallel", "CMS", "G1", "Shenandoah", "ZGC", "OpenJ9", "Go GC"})
      .at(static_cast<size_t>(collector));
}

std::string_view name_of(GcKind kind) {
  return std::to_array<std::string_view>(
             {"young", "mixed", "full", "degenerated", "remark", "phase", "young cycle", "cycle"})
      .at(static_cast<size_t>(kind));
}

}  // namespace culprit
