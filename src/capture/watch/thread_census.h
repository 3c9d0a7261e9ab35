#pragma once

#include <array>
#include <functional>

#include "capture/target.h"
#include "model/history.h"

namespace culprit {

// The family of a thread by its name, and its owner if the name shows one.
using FamilyNamer = std::function<std::pair<std::string, std::string>(std::string_view name)>;

// Counts the threads of a process by family. It remembers their names, because to read 20,000 takes a tenth of a
// second.
class ThreadCensus {
 public:
  explicit ThreadCensus(FamilyNamer namer) : namer_(std::move(namer)) {}

  // Nothing if the threads cannot be listed.
  std::optional<std::vector<FamilyCount>> take(const Target& target);

 private:
  struct Member {
    int id = 0;
    uint32_t owner = 0;             // a hash; 0 for none
    std::array<char, 23> family{};  // masking can lengthen the 15 bytes of a name
    uint8_t readings = 0;

    [[nodiscard]] std::string_view family_name() const { return family.data(); }
  };

  void read_name(const Target& target, Member& member) const;

  FamilyNamer namer_;
  std::vector<Member> members_;  // by id
  size_t round_ = 0;
};

}  // namespace culprit
