// Instances of one program, set against each other. To differ is no fault, so nothing here alarms.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/timestamp.h"
#include "view/table.h"

namespace culprit {

class Facts;

// The little that is kept of a process to compare it with others.
struct Vitals {
  bool is_go = false;
  std::map<std::string, size_t> families;  // the largest of the program's own; they tell one program from another
  std::vector<Cell> traits;
  std::optional<Timestamp> last_seen;
};

Vitals vitals_of(const Facts& facts);

// A way in which a few instances are unlike their peers.
struct Difference {
  std::vector<size_t> processes;
  std::string_view trait;
  Cell value;
  Cell usual;
  size_t peers = 0;
  std::string text;  // `1,240 threads, against 85 among 199 peers`
};

class Peers {
 public:
  explicit Peers(std::vector<Vitals> vitals);

  // The figures of sick instances are left out: their findings say more, and they are no measure for the others.
  [[nodiscard]] std::vector<Difference> differences(const std::vector<bool>& is_sick) const;
  // The settings that these instances share and their peers lack, as sentences.
  [[nodiscard]] std::vector<std::string> what_sets_apart(const std::vector<size_t>& processes) const;

 private:
  // Those of the instances that have a value for the trait.
  [[nodiscard]] std::vector<size_t> having(size_t trait, std::vector<size_t> processes) const;
  void add_odd_figures(size_t trait, std::vector<size_t> processes, std::vector<Difference>& found) const;
  void add_odd_settings(size_t trait, const std::vector<size_t>& processes, std::vector<Difference>& found) const;

  std::vector<Vitals> vitals_;
  std::vector<std::vector<size_t>> programs_;
  std::vector<size_t> program_of_;
};

}  // namespace culprit
