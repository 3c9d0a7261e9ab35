#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace culprit {

inline constexpr std::string_view export_schema_file = "schema.json";
inline constexpr std::string_view export_schema_start = "{\n  \"generator\": \"culprit\",\n";

// Files are written under other names in a hidden folder, and moved into place once all are whole. The schema is last.
// If that never happens, nothing is left. All of it throws UsageError.
class ExportFolder {
 public:
  class File {
   public:
    explicit File(std::filesystem::path path) : path_(std::move(path)) {}

    std::string text;  // not yet written

    void write_if_full() {
      if (text.size() >= size_t{1} << 20U) write();
    }
    void write();

   private:
    std::filesystem::path path_;
  };

  // `names` are all the files and folders that an export can have. They are replaced only on request, and only if they
  // are of an earlier export.
  ExportFolder(std::filesystem::path folder, std::vector<std::string> names, bool replaces);
  ~ExportFolder();
  ExportFolder(const ExportFolder&) = delete;
  ExportFolder& operator=(const ExportFolder&) = delete;

  // Throws if the export would replace that file.
  void protect(const std::string& input) const;
  // The name may have one of the folders before it.
  File create(const std::string& name);
  void finish();

 private:
  void check_names() const;

  std::filesystem::path folder_;
  std::filesystem::path hidden_;
  std::vector<std::string> names_;
  bool replaces_;
  bool is_new_ = false;
  std::vector<std::string> created_;
};

}  // namespace culprit
