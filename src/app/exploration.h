#pragma once

#include <deque>
#include <map>

#include "app/investigation.h"
#include "input/random_file.h"
#include "tables/sql/database.h"
#include "view/page/heap_browser.h"

namespace culprit {

// A file that was sent rather than named. It has no name on disk.
struct Upload {
  std::string name;
  std::shared_ptr<const RandomFile> file;
};

// An investigation that stays open, for questions and for more evidence. For one thread at a time.
class Exploration {
 public:
  Exploration(Incident incident, ReadSettings settings, Details details = {.has_page = true});

  [[nodiscard]] const Report& report() const { return state_->report; }
  // These two throw UsageError for a process, or a heap dump, that is not there.
  [[nodiscard]] const Facts& facts(size_t process) const;
  HeapBrowser& heap(size_t process);
  // The evidence as tables, and SQL over them. Both last until more is added.
  Dataset& dataset();
  Database& database();

  // Throws UsageError, and changes nothing, if none of the files is evidence.
  void add(const std::vector<Upload>& uploads, Progress& progress);

 private:
  struct State {
    std::vector<Process> processes;
    std::vector<std::unique_ptr<Facts>> facts;
    Report report;
    std::map<size_t, HeapBrowser> heaps;
    std::optional<Dataset> dataset;
    std::optional<Database> database;
  };

  [[nodiscard]] std::unique_ptr<State> examine() const;

  Incident incident_;
  ReadSettings settings_;
  Details details_;
  std::unique_ptr<State> state_;
};

}  // namespace culprit
