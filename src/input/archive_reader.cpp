#include "input/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "base/scan.h"

namespace culprit {
namespace {

la_ssize_t supply_block(archive* /*handle*/, void* context, const void** block) {
  auto& packed = *static_cast<Source*>(context);
  packed.peek(1);
  const std::string_view bytes = packed.window();
  packed.consume(bytes.size());
  *block = bytes.data();
  return static_cast<la_ssize_t>(bytes.size());
}

}  // namespace

bool ArchiveReader::recognises(Source& source) {
  using namespace std::string_view_literals;
  constexpr size_t tar_magic_offset = 257;
  const std::string_view head = source.peek(2 * tar_magic_offset);
  const std::string_view tar_magic = head.substr(std::min(head.size(), tar_magic_offset));
  return head.starts_with("PK\x03\x04") || tar_magic.starts_with("ustar\0"sv) || tar_magic.starts_with("ustar  \0"sv);
}

ArchiveReader::ArchiveReader(Source& packed) : packed_(packed), handle_(archive_read_new(), archive_read_free) {
  archive_read_support_format_tar(handle_.get());
  archive_read_support_format_zip_streamable(handle_.get());
  has_failed_ = archive_read_open(handle_.get(), &packed, nullptr, supply_block, nullptr) < ARCHIVE_WARN;
  if (has_failed_) error_ = describe_failure();
}

std::optional<std::string> ArchiveReader::next_member() {
  archive_entry* entry = nullptr;
  while (!has_failed_) {
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    has_failed_ = status < ARCHIVE_WARN;
    // After a damaged header, tar looks for the next good one.
    if (has_failed_ || status == ARCHIVE_RETRY) {
      if (error_.empty()) error_ = describe_failure();
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      const char* name = archive_entry_pathname(entry);
      if (name == nullptr) name = archive_entry_pathname_utf8(entry);
      return name != nullptr ? name : "(unnamed)";
    }
  }
  return std::nullopt;
}

Source ArchiveReader::member() {
  return Source([this](std::span<char> buffer, std::string& error) -> size_t {
    const la_ssize_t size = archive_read_data(handle_.get(), buffer.data(), buffer.size());
    if (size >= 0) return static_cast<size_t>(size);
    error = describe_failure();
    // An encrypted or damaged zip member is not fatal: the next one may be readable.
    has_failed_ = size == ARCHIVE_FATAL;
    if (has_failed_) error_ = error;
    return 0;
  });
}

std::string ArchiveReader::describe_failure() {
  if (!packed_.error().empty()) return packed_.error();
  const char* detail = archive_error_string(handle_.get());
  return fmt::format("the archive is damaged, encrypted or cut short ({})",
                     trim(detail != nullptr ? detail : "it ends early"));
}

}  // namespace culprit
