#include "input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>

#include "base/scan.h"
#include "input/limits.h"

namespace culprit {
namespace {

struct Packing {
  std::string_view name;
  size_t magic_offset;
  std::string_view magic;
  int (*enable)(archive*);
  bool has_members;
};

const Packing* packing_of(std::string_view head) {
  static constexpr std::array<Packing, 7> packings{{
      {"gzip", 0, "\x1f\x8b\x08", archive_read_support_filter_gzip, false},
      {"zstd", 0, "\x28\xb5\x2f\xfd", archive_read_support_filter_zstd, false},
      {"zstd", 0, "\x50\x2a\x4d\x18", archive_read_support_filter_zstd, false},  // pzstd opens with a skippable frame
      {"xz", 0, "\xfd\x37\x7a\x58\x5a", archive_read_support_filter_xz, false},
      {"zip", 0, "PK\x03\x04", archive_read_support_format_zip_streamable, true},
      {"tar", 257, {"ustar\0", 6}, archive_read_support_format_tar, true},
      {"tar", 257, {"ustar  \0", 8}, archive_read_support_format_tar, true},
  }};
  const auto* found = std::ranges::find_if(packings, [&](const Packing& packing) {
    return head.size() > packing.magic_offset && head.substr(packing.magic_offset).starts_with(packing.magic);
  });
  return found == packings.end() ? nullptr : found;
}

// What one file on disk has cost so far, over all its layers.
struct Expansion {
  uint64_t packed_bytes = 0;
  uint64_t expanded_bytes = 0;

  [[nodiscard]] bool exceeded() const {
    return expanded_bytes > free_expansion_bytes + max_expansion_ratio * packed_bytes;
  }
};

// One layer of compression or one archive, read as a stream.
class Unpacker {
 public:
  Unpacker(const Packing& packing, Source& packed, Expansion& expansion, bool is_outermost)
      : packing_(packing), packed_(packed), expansion_(expansion), is_outermost_(is_outermost) {
    packing.enable(handle_.get());
    if (!packing.has_members) {
      archive_read_support_format_raw(handle_.get());
      archive_read_support_format_empty(handle_.get());
    }
    if (archive_read_open(handle_.get(), this, nullptr, supply, nullptr) < ARCHIVE_WARN) stop(describe_failure());
  }

  // Moves to the next regular file and gives its name.
  std::optional<std::string> next_member() {
    archive_entry* entry = nullptr;
    while (error_.empty()) {
      const int status = archive_read_next_header(handle_.get(), &entry);
      if (status == ARCHIVE_EOF) break;
      if (status < ARCHIVE_WARN) {
        stop(describe_failure());
      } else if (archive_entry_filetype(entry) == AE_IFREG) {
        const char* name = archive_entry_pathname(entry);
        if (name == nullptr) name = archive_entry_pathname_utf8(entry);
        return name != nullptr ? name : "(unnamed)";
      }
    }
    return std::nullopt;
  }

  Source member() {
    return Source([this](std::span<char> buffer, std::string& error) { return pull(buffer, error); });
  }

  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  static la_ssize_t supply(archive* /*handle*/, void* context, const void** block) {
    auto& self = *static_cast<Unpacker*>(context);
    self.packed_.peek(1);
    const std::string_view bytes = self.packed_.window();
    self.packed_.consume(bytes.size());
    if (self.is_outermost_) self.expansion_.packed_bytes += bytes.size();
    *block = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  }

  size_t pull(std::span<char> buffer, std::string& error) {
    const la_ssize_t size = error_.empty() ? archive_read_data(handle_.get(), buffer.data(), buffer.size()) : 0;
    if (size > 0) expansion_.expanded_bytes += static_cast<uint64_t>(size);
    if (expansion_.exceeded()) {
      stop(fmt::format("expands to more than {} MiB plus {} times its size, which is the limit; unpack it first",
                       free_expansion_bytes / mebibyte, max_expansion_ratio));
    }
    if (size > 0 && error_.empty()) return static_cast<size_t>(size);
    // An encrypted or damaged zip member is not fatal: the next one may be readable.
    if (size == ARCHIVE_FATAL) stop(describe_failure());
    error = error_.empty() && size < 0 ? describe_failure() : error_;
    return 0;
  }

  std::string describe_failure() {
    if (!packed_.error().empty()) return packed_.error();
    const char* detail = archive_error_string(handle_.get());
    return fmt::format("its {} data is damaged, encrypted or cut short ({})", packing_.name,
                       trim(detail != nullptr ? detail : "it ends early"));
  }

  void stop(std::string reason) {
    if (error_.empty()) error_ = std::move(reason);
  }

  const Packing& packing_;
  Source& packed_;
  Expansion& expansion_;
  bool is_outermost_;
  std::string error_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

void visit_failure(const std::string& path, const std::string& reason, const MemberVisitor& visit) {
  Source nothing = memory_source("");
  nothing.fail(reason);
  visit(path, nothing);
}

void unpack_layer(const std::string& path, Source& source, int layer, Expansion& expansion,
                  const MemberVisitor& visit) {
  constexpr size_t tar_header_bytes = 512;
  const Packing* packing = packing_of(source.peek(tar_header_bytes));
  if (packing == nullptr) return visit(path, source);
  if (layer == max_archive_layers) {
    return visit_failure(path, fmt::format("is packed more than {} layers deep, which is the limit", layer), visit);
  }
  Unpacker unpacker(*packing, source, expansion, layer == 0);
  if (!packing->has_members) {
    unpacker.next_member();
    Source contents = unpacker.member();
    return unpack_layer(path, contents, layer + 1, expansion, visit);
  }
  while (const auto name = unpacker.next_member()) {
    std::string_view relative = *name;
    take(relative, "./");
    Source contents = unpacker.member();
    unpack_layer(fmt::format("{}!/{}", path, relative), contents, layer + 1, expansion, visit);
    // libarchive would skip the rest by itself, but outside the limit on expansion.
    do {
      contents.consume(contents.window().size());
    } while (contents.extend());
  }
  const std::string& error = unpacker.error().empty() ? source.error() : unpacker.error();
  if (!error.empty()) visit_failure(path, error, visit);
}

}  // namespace

void unpack(const std::string& path, Source& source, const MemberVisitor& visit) {
  Expansion expansion;
  unpack_layer(path, source, 0, expansion, visit);
}

}  // namespace culprit
