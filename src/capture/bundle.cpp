#include "capture/bundle.h"

#include "base/failure.h"
#include "base/workspace.h"

namespace culprit {

void Bundle::add(const std::string& name, std::string_view contents) {
  try {
    auto file = std::make_shared<RandomFile>(open_temporary_file());
    file->append(contents);
    add(name, std::move(file));
  } catch (const Shortage& shortage) {
    throw CaptureError(name + " " + shortage.what());
  }
}

void Bundle::add(std::string name, std::shared_ptr<const RandomFile> file) {
  const std::scoped_lock lock(mutex_);
  members_.push_back({std::move(name), std::move(file)});
}

void Bundle::record(Step step) {
  const std::scoped_lock lock(mutex_);
  steps_.push_back(std::move(step));
}

}  // namespace culprit
