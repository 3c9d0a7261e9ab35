#include "input/unpack.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "input/archive_reader.h"
#include "input/decompress.h"
#include "input/limits.h"

namespace culprit {
namespace {

// Looks through the layers of one file, and keeps count of what they expand to.
class Unpacker {
 public:
  Unpacker(const Source& file, const MemberVisitor& visit, size_t jobs) : file_(file), visit_(visit), jobs_(jobs) {}

  void unpack_layer(const std::string& path, Source& source, int layer) {
    std::optional<Source> decompressed = decompress(source, jobs_);
    if (!decompressed && !ArchiveReader::recognises(source)) return visit_(path, source);
    if (layer == max_archive_layers)
      return visit_failure(path, fmt::format("is packed more than {} layers deep, which is the limit", layer));
    if (!decompressed) return unpack_archive(path, source, layer);
    Source contents = limited(std::move(*decompressed));
    unpack_layer(path, contents, layer + 1);
  }

 private:
  void unpack_archive(const std::string& path, Source& source, int layer) {
    ArchiveReader archive(source);
    while (const auto name = is_past_limit() ? std::nullopt : archive.next_member()) {
      std::string_view relative = *name;
      take(relative, "./");
      Source contents = limited(archive.member());
      unpack_layer(fmt::format("{}!/{}", path, relative), contents, layer + 1);
      // libarchive would skip the rest by itself, but outside the limit.
      contents.skip_rest();
    }
    // The checksum of a compressed archive comes after its last member.
    if (layer > 0) source.skip_rest();
    const std::string error = is_past_limit()          ? past_limit_message()
                              : source.error().empty() ? archive.error()
                                                       : source.error();
    if (!error.empty()) visit_failure(path, error);
  }

  Source limited(Source expanded) {
    return Source(
        [this, inner = std::make_shared<Source>(std::move(expanded))](std::span<char> buffer, std::string& error) {
          const size_t size = is_past_limit() ? 0 : inner->read(buffer);
          expanded_bytes_ += size;
          if (size == 0) error = is_past_limit() ? past_limit_message() : inner->error();
          return size;
        });
  }

  [[nodiscard]] bool is_past_limit() const {
    return expanded_bytes_ > free_expansion_bytes + max_expansion_ratio * file_.bytes_pulled();
  }

  static std::string past_limit_message() {
    return fmt::format("expands to more than {} MiB plus {} times its size, which is the limit; unpack it first",
                       free_expansion_bytes / mebibyte, max_expansion_ratio);
  }

  void visit_failure(const std::string& path, const std::string& reason) const {
    Source nothing = memory_source("");
    nothing.fail(reason);
    visit_(path, nothing);
  }

  const Source& file_;
  const MemberVisitor& visit_;
  size_t jobs_;
  uint64_t expanded_bytes_ = 0;
};

}  // namespace

void unpack(const std::string& path, Source& source, const MemberVisitor& visit, size_t jobs) {
  Unpacker(source, visit, jobs).unpack_layer(path, source, 0);
}

}  // namespace culprit
