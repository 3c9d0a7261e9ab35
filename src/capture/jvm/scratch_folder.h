#pragma once

#include <memory>
#include <string>

#include "capture/janitor.h"
#include "capture/target.h"
#include "input/random_file.h"

namespace culprit {

// A folder under the root of a JVM, for the files that it writes for us. It is gone afterwards, whatever happens.
class ScratchFolder {
 public:
  // `bytes` is how much room it needs. `before_removal` runs first, and must not throw. Throws StepError.
  ScratchFolder(
      const Target& target, double bytes, const std::function<void()>& before_removal = [] {});

  // As the JVM must be told it.
  [[nodiscard]] std::string path_of(const std::string& name) const { return parent_path_ + "/" + name_ + "/" + name; }
  // Throws StepError.
  void write(const std::string& name, std::string_view text) const;
  // Opens a file and removes its name. Null if there is none.
  [[nodiscard]] std::shared_ptr<const RandomFile> take(const std::string& name) const;

 private:
  [[nodiscard]] Descriptor open_folder() const;
  void remove() const;

  const Target& target_;
  std::string parent_path_;
  Descriptor parent_;
  std::string name_;
  std::optional<Janitor> janitor_;
};

// Random letters and digits.
std::string unique_suffix();

}  // namespace culprit
