#include "capture/elf_file.h"

#include <gelf.h>

namespace culprit {
namespace {

// The file is read, not mapped: one that shrinks meanwhile must not raise a signal.
Elf* begin_elf(const Descriptor& file) {
  static const bool is_ready = elf_version(EV_CURRENT) != EV_NONE;
  return is_ready && file ? elf_begin(file.get(), ELF_C_READ, nullptr) : nullptr;
}

bool is_named(Elf* elf, size_t table, size_t offset, std::string_view name) {
  const char* found = elf_strptr(elf, table, offset);
  return found != nullptr && name == found;
}

}  // namespace

ElfFile::ElfFile(Descriptor file) : file_(std::move(file)), elf_(begin_elf(file_), elf_end) {}

int ElfFile::machine() const {
  const Elf64_Ehdr* header = elf64_getehdr(elf_.get());
  return header != nullptr ? header->e_machine : 0;
}

std::optional<ElfFile::Section> ElfFile::section(std::string_view name) const {
  size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) return std::nullopt;
  for (Elf_Scn* part = nullptr; (part = elf_nextscn(elf_.get(), part)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(part, &header) == nullptr || !is_named(elf_.get(), names, header.sh_name, name)) continue;
    Section found{header.sh_addr, header.sh_size};
    if (const Elf_Data* data = elf_rawdata(part, nullptr); data != nullptr && data->d_buf != nullptr)
      found.bytes = {static_cast<const char*>(data->d_buf), data->d_size};
    return found;
  }
  return std::nullopt;
}

std::optional<uint64_t> ElfFile::symbol(std::string_view name) const {
  std::optional<uint64_t> found;
  for_each_symbol([&](std::string_view other, uint64_t address) {
    if (other == name) found = address;
    return !found;
  });
  return found;
}

void ElfFile::for_each_symbol(const std::function<bool(std::string_view, uint64_t)>& visit) const {
  for (Elf_Scn* part = nullptr; (part = elf_nextscn(elf_.get(), part)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(part, &header) == nullptr || (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
      continue;
    Elf_Data* table = elf_getdata(part, nullptr);
    GElf_Sym entry{};
    for (int index = 0; gelf_getsym(table, index, &entry) != nullptr; ++index) {
      const char* name = elf_strptr(elf_.get(), header.sh_link, entry.st_name);
      if (entry.st_shndx != SHN_UNDEF && name != nullptr && !visit(name, entry.st_value)) return;
    }
  }
}

uint64_t ElfFile::load_bias(const Mapping& first) const {
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) return first.start - (segment.p_vaddr - segment.p_offset);
  }
  return 0;
}

}  // namespace culprit
