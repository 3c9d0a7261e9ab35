#include "capture/core_file.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/failure.h"
#include "base/wording.h"
#include "input/limits.h"

namespace culprit {
namespace {

template <class Record>
Record record_in(const RandomFile& file, uint64_t offset) {
  Record record{};
  file.read(offset, {reinterpret_cast<char*>(&record), sizeof record});
  return record;
}

std::string_view up_to_zero(std::string_view text) { return text.substr(0, text.find('\0')); }

}  // namespace

CoreFile::CoreFile(std::shared_ptr<const RandomFile> file) : file_(std::move(file)) {
  const auto header = record_in<Elf64_Ehdr>(*file_, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
    throw CaptureError("is a core file of another processor than x86-64, which culprit does not read");
  const uint64_t count =
      header.e_phnum == PN_XNUM ? record_in<Elf64_Shdr>(*file_, header.e_shoff).sh_info : header.e_phnum;
  for (uint64_t index = 0; index < std::min(count, file_->size() / sizeof(Elf64_Phdr)); ++index) {
    const auto part = record_in<Elf64_Phdr>(*file_, header.e_phoff + index * sizeof(Elf64_Phdr));
    whole_bytes_ = std::max(whole_bytes_, part.p_offset + part.p_filesz);
    if (part.p_type == PT_LOAD && part.p_filesz > 0)
      stored_.push_back({part.p_vaddr, part.p_vaddr + part.p_filesz, part.p_offset, file_});
    constexpr uint64_t most_note_bytes = 2048 * mebibyte;
    if (part.p_type != PT_NOTE || part.p_offset >= file_->size() || !registers_.empty()) continue;
    std::string notes(std::min({part.p_filesz, file_->size() - part.p_offset, most_note_bytes}), '\0');
    file_->read(part.p_offset, notes);
    read_notes(notes);
  }
  std::ranges::sort(stored_, {}, &Extent::start);
  if (mappings_.empty())
    throw CaptureError(shortfall().empty() ? "is a core file that is damaged, or lists no libraries" : shortfall());
}

std::string CoreFile::shortfall() const {
  if (whole_bytes_ <= file_->size()) return {};
  return fmt::format("is cut short, at {} of {}, as by `ulimit -c` or a full disk",
                     format_bytes(static_cast<double>(file_->size())), format_bytes(static_cast<double>(whole_bytes_)));
}

// The offsets are those in `elf_prstatus` and `elf_prpsinfo`.
void CoreFile::read_notes(std::string_view notes) {
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  for (Cursor in(notes, ByteOrder::little); in.remaining() > 0;) {
    const uint64_t name_bytes = in.u32();
    const uint64_t size = in.u32();
    const uint32_t type = in.u32();
    const bool is_of_core = up_to_zero(in.take(padded(name_bytes))) == "CORE";
    const Cursor body(in.take(padded(size)), ByteOrder::little);
    if (!is_of_core || !in.ok()) continue;
    if (type == NT_FILE) read_mappings(body.rest());
    if (type == NT_PRSTATUS) {
      Cursor words = body.ahead(112);
      for (uint64_t& word : registers_.emplace_back().words) word = words.u64();
    } else if (type == NT_PRPSINFO) {
      pid_ = static_cast<pid_t>(body.ahead(24).u32());
      program_ = up_to_zero(body.ahead(40).take(16));
    }
  }
}

// A count and the size of a page, then the start, end and page offset of each mapping, and then their paths.
void CoreFile::read_mappings(std::string_view note) {
  Cursor in(note, ByteOrder::little);
  const uint64_t count = in.u64();
  const uint64_t page_bytes = in.u64();
  constexpr uint64_t row_bytes = 24;
  if (count > in.remaining() / row_bytes) return;
  Cursor paths = in.ahead(count * row_bytes);
  for (uint64_t index = 0; index < count; ++index) {
    Mapping& mapping = mappings_.emplace_back(Mapping{in.u64(), in.u64(), in.u64() * page_bytes});
    mapping.path = up_to_zero(paths.rest());
    paths.take(mapping.path.size() + 1);
  }
}

void CoreFile::lend(const std::string& mapped_path, const std::shared_ptr<const RandomFile>& file) {
  for (const Mapping& mapping : mappings_) {
    if (mapping.path == mapped_path) lent_.push_back({mapping.start, mapping.end, mapping.offset, file});
  }
  std::ranges::sort(lent_, {}, &Extent::start);
}

bool CoreFile::read(uint64_t address, std::span<char> buffer) const {
  const auto next_in = [&](const std::vector<Extent>& extents) {
    return std::ranges::upper_bound(extents, address, {}, &Extent::start);
  };
  const auto find = [&](const std::vector<Extent>& extents) -> const Extent* {
    const auto next = next_in(extents);
    return next != extents.begin() && address < std::prev(next)->end ? &*std::prev(next) : nullptr;
  };
  while (!buffer.empty()) {
    // What was stored and then cut off may have been changed, so no file stands in for it.
    const Extent* extent = find(stored_);
    const bool is_lent = extent == nullptr;
    if (is_lent) extent = find(lent_);
    if (extent == nullptr) return false;
    const uint64_t offset = extent->offset + (address - extent->start);
    const auto next = next_in(stored_);
    const size_t size =
        std::min({buffer.size(), extent->end - address, next != stored_.end() ? next->start - address : SIZE_MAX});
    if (offset >= extent->file->size() || (!is_lent && size > extent->file->size() - offset)) return false;
    extent->file->read(offset, buffer.first(size));
    buffer = buffer.subspan(size);
    address += size;
  }
  return true;
}

}  // namespace culprit
