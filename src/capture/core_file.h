// The memory and threads of a process, from an ELF core file of the kernel or of `gcore`.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "capture/target.h"
#include "capture/task_registers.h"
#include "input/random_file.h"

namespace culprit {

class CoreFile {
 public:
  // Throws CaptureError, whose message follows the file's name.
  explicit CoreFile(std::shared_ptr<const RandomFile> file);

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] const std::string& program() const { return program_; }
  [[nodiscard]] const std::vector<TaskRegisters>& registers() const { return registers_; }
  // Those of files.
  [[nodiscard]] const std::vector<Mapping>& mappings() const { return mappings_; }
  // `is cut short, at 1 GiB of 3 GiB`, or empty.
  [[nodiscard]] std::string shortfall() const;

  // False unless all of it is in the core, or in a file that was lent. Several threads may call it.
  [[nodiscard]] bool read(uint64_t address, std::span<char> buffer) const;
  // A core may leave out what the process had mapped of a file and not changed.
  void lend(const std::string& mapped_path, const std::shared_ptr<const RandomFile>& file);

 private:
  struct Extent {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    std::shared_ptr<const RandomFile> file;
  };

  void read_notes(std::string_view notes);
  void read_mappings(std::string_view note);

  std::shared_ptr<const RandomFile> file_;
  uint64_t whole_bytes_ = 0;
  std::vector<Extent> stored_;  // in order, as are the next
  std::vector<Extent> lent_;
  pid_t pid_ = 0;
  std::string program_;
  std::vector<TaskRegisters> registers_;
  std::vector<Mapping> mappings_;
};

}  // namespace culprit
