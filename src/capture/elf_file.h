#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "capture/target.h"

struct Elf;

namespace culprit {

// A program or library. Addresses are those in the file; `load_bias` moves them to where a process has it.
class ElfFile {
 public:
  struct Section {
    uint64_t address = 0;
    uint64_t size = 0;
    std::string_view bytes;  // empty for one that the file does not store
  };

  // Anything but an ELF file has no sections and no symbols.
  explicit ElfFile(Descriptor file);

  // `EM_X86_64` and the like, or 0 for what is not a 64-bit ELF file.
  [[nodiscard]] int machine() const;
  [[nodiscard]] std::optional<Section> section(std::string_view name) const;
  [[nodiscard]] std::optional<uint64_t> symbol(std::string_view name) const;
  // Visits each defined symbol with its address, until `visit` returns false.
  void for_each_symbol(const std::function<bool(std::string_view, uint64_t)>& visit) const;
  // From the mapping of the start of the file.
  [[nodiscard]] uint64_t load_bias(const Mapping& first) const;

 private:
  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

}  // namespace culprit
