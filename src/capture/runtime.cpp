#include "capture/runtime.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"
#include "capture/elf_file.h"

namespace culprit {

RuntimeKind runtime_of(const Target& target) {
  Descriptor maps = target.open("maps");
  if (!maps) target.fail_to("look at");
  constexpr double most_seconds = 5;
  if (!answers_within(std::move(maps), most_seconds))
    throw CaptureError(
        fmt::format("process {0} is blocked in the kernel with its memory map locked, as by a hung file system; see "
                    "/proc/{0}/task/*/stack",
                    target.pid()));
  const std::vector<Mapping> mappings = target.mappings();
  const auto has_loaded = [&](std::string_view library) {
    return std::ranges::any_of(mappings, [&](const Mapping& mapping) {
      return mapping.is_executable && after_last(mapping.path, '/').starts_with(library);
    });
  };
  if (has_loaded("libj9vm")) return RuntimeKind::openj9;
  if (has_loaded("libjvm.so")) return RuntimeKind::hotspot;
  const ElfFile program(target.open("exe"));
  return program.section(".go.buildinfo") || program.section(".note.go.buildid") ? RuntimeKind::go : RuntimeKind::other;
}

bool is_start_of_libjvm(const Mapping& mapping) {
  return mapping.offset == 0 && after_last(mapping.path, '/').starts_with("libjvm.so");
}

std::optional<Mapping> find_libjvm(const Target& target) {
  for (Mapping& mapping : target.mappings()) {
    if (is_start_of_libjvm(mapping)) return std::move(mapping);
  }
  return std::nullopt;
}

}  // namespace culprit
