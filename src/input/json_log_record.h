#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace culprit {

struct JsonLogRecord {
  bool is_stderr = false;
  // Docker keeps the line break in the message, and leaves it out when it splits a long line.
  bool ends_lines_itself = false;
};

// Reads one line of a JSON log (Docker, journald, Cloud Logging, Logstash) and puts its text into `message`.
std::optional<JsonLogRecord> read_json_log_record(std::string_view line, std::string& message);

}  // namespace culprit
