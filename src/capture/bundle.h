#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "input/random_file.h"

namespace culprit {

// The files of a capture, and what became of each step. Several threads may add to it.
class Bundle {
 public:
  struct Member {
    std::string name;
    std::shared_ptr<const RandomFile> file;
  };
  struct Step {
    std::string name;          // `thread dump`
    double seconds = 0;        // that it took
    std::string failure;       // why it gave nothing and what to try; empty if it worked
    bool was_skipped = false;  // for the good of the process
  };

  // Throws CaptureError when the temporary folder is full.
  void add(const std::string& name, std::string_view contents);
  void add(std::string name, std::shared_ptr<const RandomFile> file);
  void record(Step step);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

 private:
  std::mutex mutex_;
  std::vector<Member> members_;
  std::vector<Step> steps_;
};

}  // namespace culprit
