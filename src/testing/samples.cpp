#include "testing/samples.h"

#include <archive.h>
#include <archive_entry.h>

#include <fstream>
#include <sstream>

#include "base/scan.h"

namespace culprit {

std::string deadlock_dump() {
  return unchanging({{"debit-1", blocked("com.shop.Ledger.debit:41", 2).from({locked(1), "java.lang.Thread.run"})},
                     {"credit-1", blocked("com.shop.Ledger.credit:67", 1).from({locked(2), "java.lang.Thread.run"})},
                     {"audit", blocked("com.shop.Audit.read:9", 1).from({"java.lang.Thread.run"})}})
      .dump(60);
}

std::string map_lines(std::string_view text, const std::function<std::string(std::string_view)>& change) {
  std::string result;
  while (!text.empty()) result += change(take_field(text, '\n'));
  return result;
}

std::string packed(const char* format, const char* filter, const std::vector<NamedText>& members) {
  std::string bytes;
  archive* writer = archive_write_new();
  const std::string_view kind = format;
  (kind == "raw"   ? archive_write_set_format_raw
   : kind == "zip" ? archive_write_set_format_zip
                   : archive_write_set_format_ustar)(writer);
  const std::string_view method = filter;
  if (method != "none")
    (method == "gzip" ? archive_write_add_filter_gzip
     : method == "xz" ? archive_write_add_filter_xz
                      : archive_write_add_filter_zstd)(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive* /*writer*/, void* target, const void* data, size_t size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const NamedText& member : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, member.path.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(member.contents));
    archive_write_header(writer, entry);
    archive_write_data(writer, member.contents.data(), member.contents.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes;
}

std::string file_contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace culprit
