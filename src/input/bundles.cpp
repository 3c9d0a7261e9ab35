#include "input/bundles.h"

#include <filesystem>

#include "base/hash.h"
#include "input/archive_reader.h"
#include "input/decompress.h"

namespace culprit {
namespace {

bool is_archive(const InputFile& file) {
  if (!file.skip_reason.empty()) return false;
  Progress uncounted;
  Source source = open_file(file.path, uncounted);
  std::optional<Source> decompressed = decompress(source, 1);
  return ArchiveReader::recognises(decompressed ? *decompressed : source);
}

// `folder` is what the paths start with, up to a slash.
void add_bundles(const std::string& folder, const std::vector<InputFile>& files, Bundling& bundling) {
  std::vector<InputBundle>& bundles = bundling.bundles;
  const size_t first = bundles.size();
  std::vector<InputFile> own;
  Groups<std::string, std::vector<InputFile>> subfolders;
  for (const InputFile& file : files) {
    const size_t slash = file.path.find('/', folder.size());
    (slash == std::string::npos ? own : subfolders[file.path.substr(0, slash + 1)]).push_back(file);
  }
  for (const auto& [subfolder, inside] : subfolders) add_bundles(subfolder, inside, bundling);
  if (bundles.size() - first + own.size() >= fewest_bundles) {
    InputBundle loose;
    for (const InputFile& file : own)
      is_archive(file) ? bundles.push_back({file.path, {file}}) : loose.files.push_back(file);
    if (!loose.files.empty()) bundles.push_back(std::move(loose));
  }
  if (bundles.size() - first >= fewest_bundles) {
    bundling.split_folders.emplace_back(first, bundles.size());
  } else {
    bundles.resize(first);
    bundles.push_back({folder, files});
  }
}

}  // namespace

Bundling list_bundles(const std::vector<std::string>& paths) {
  const auto is_stream = [](const std::string& path) {
    std::error_code ignored;
    return path == "-" || std::filesystem::is_other(path, ignored);
  };
  Bundling bundling;
  if (std::ranges::none_of(paths, is_stream)) add_bundles("", list_files(paths), bundling);
  return bundling;
}

}  // namespace culprit
