#pragma once

#include <memory>

#include "base/progress.h"
#include "heap/referrers.h"
#include "heap/string_index.h"
#include "view/heap_tables.h"
#include "view/page/page.h"

namespace culprit {

// Answers the explorer's questions about a process's latest heap dump, a page of rows at a time. Throws UsageError for
// an object or pattern that makes no sense.
class HeapBrowser {
 public:
  explicit HeapBrowser(const Facts& facts);

  // In the dominator tree, with how many there are in all. No object means the root.
  [[nodiscard]] std::pair<std::vector<HeapNode>, size_t> children(const std::string& object, size_t offset) const;
  [[nodiscard]] std::vector<Table> object(const std::string& object, size_t offset) const;
  [[nodiscard]] std::vector<Table> instances(const std::string& class_name, size_t offset) const;

  // The first of these builds the index that all of them use.
  std::vector<Table> referrers(const std::string& object, size_t offset, Progress& progress);
  std::vector<Table> path(const std::string& object, bool follows_weak, Progress& progress);
  std::vector<Table> classes(const std::string& pattern, Progress& progress);
  std::vector<Table> strings(const std::string& text, Progress& progress);

 private:
  struct Index {
    std::optional<Referrers> referrers;
    std::optional<RootPaths> strong_paths;
    std::optional<RootPaths> all_paths;
    std::optional<StringIndex> strings;
    Table classes;
  };

  Index& index(Progress& progress);

  const Facts& facts_;
  const HeapDump& dump_;
  std::unique_ptr<Index> index_;
};

}  // namespace culprit
