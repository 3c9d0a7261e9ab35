#include "tables/export/export_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "base/failure.h"
#include "base/scan.h"

namespace culprit {
namespace {

namespace fs = std::filesystem;

void check_written(const fs::path& path, const std::error_code& error) {
  if (error) throw UsageError(fmt::format("cannot write {}: {}", path.string(), error.message()));
}

bool holds_export(const fs::path& folder) {
  std::string start(export_schema_start.size(), '\0');
  std::error_code missing;
  if (!fs::is_regular_file(folder / export_schema_file, missing)) return false;
  std::ifstream(folder / export_schema_file).read(start.data(), std::ssize(start));
  return start == export_schema_start;
}

}  // namespace

void ExportFolder::File::write() {
  std::FILE* file = std::fopen(path_.c_str(), "a");
  const bool is_written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file == nullptr || std::fclose(file) != 0 || !is_written)
    check_written(path_.parent_path().parent_path(), {errno, std::generic_category()});
  text.clear();
}

ExportFolder::ExportFolder(fs::path folder, std::vector<std::string> names, bool replaces)
    : folder_(std::move(folder)), names_(std::move(names)), replaces_(replaces) {
  names_.emplace(names_.begin(), export_schema_file);
  check_names();
  std::error_code error;
  is_new_ = fs::create_directories(folder_, error);
  check_written(folder_, error);
  std::string pattern = folder_ / ".unfinished-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) check_written(folder_, {errno, std::generic_category()});
  hidden_ = pattern;
}

ExportFolder::~ExportFolder() {
  std::error_code ignored;
  fs::remove_all(hidden_, ignored);
  // This fails for a folder that holds anything.
  if (is_new_) fs::remove(folder_, ignored);
}

void ExportFolder::check_names() const {
  const bool is_export = holds_export(folder_);
  if (is_export && replaces_) return;
  if (is_export) throw UsageError(fmt::format("{} holds an export; --overwrite replaces it", folder_.string()));
  for (const std::string& name : names_) {
    std::error_code missing;
    if (exists(fs::symlink_status(folder_ / name, missing)))
      throw UsageError(
          fmt::format("{} is in the way, and is no export; name another folder", (folder_ / name).string()));
  }
}

void ExportFolder::protect(const std::string& input) const {
  std::error_code ignored;
  const fs::path inside = fs::proximate(std::string(before(input, "!/")), folder_, ignored);
  if (!inside.empty() && std::ranges::count(names_, inside.begin()->string()) > 0 &&
      fs::exists(folder_ / inside, ignored))
    throw UsageError(fmt::format("{} is an input, and inputs are never changed", input));
}

ExportFolder::File ExportFolder::create(const std::string& name) {
  created_.push_back(name);
  return File(hidden_ / std::to_string(created_.size()));
}

void ExportFolder::finish() {
  check_names();
  std::error_code error;
  for (const std::string& name : names_) {
    fs::remove_all(folder_ / name, error);
    check_written(folder_ / name, error);
  }
  for (size_t index = 0; index < created_.size(); ++index) {
    const fs::path path = folder_ / created_[index];
    fs::create_directory(path.parent_path(), error);
    fs::rename(hidden_ / std::to_string(index + 1), path, error);
    check_written(path, error);
  }
}

}  // namespace culprit
