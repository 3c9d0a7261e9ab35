#pragma once

#include <optional>
#include <vector>

#include "model/thread_dump.h"

namespace culprit {

// The oldest goroutines of a dump, which tell one run of a program from another: an id is never used twice, and the
// objects that a goroutine was started on do not move.
class GoRoster {
 public:
  explicit GoRoster(const ThreadDump& dump);

  // On how many objects the two agree, or nothing if they are of different runs.
  [[nodiscard]] std::optional<size_t> agreement_with(const GoRoster& other) const;
  // For dumps without ids: whether they run the same code.
  [[nodiscard]] bool is_same_program(const GoRoster& other) const;

 private:
  struct Member {
    uint64_t id = 0;
    const Frame* created_by = nullptr;
    uint64_t parent_id = 0;
    Receiver outermost;
  };

  [[nodiscard]] size_t old_ones_missing_from(const GoRoster& other) const;

  std::vector<Member> members_;  // by id
  HashSet<Symbol> files_;
};

}  // namespace culprit
