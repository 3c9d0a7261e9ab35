#include "input/json_log_record.h"

#include "base/scan.h"
#include "input/json_events.h"

namespace culprit {
namespace {

struct RecordListener : JsonListener {
  explicit RecordListener(std::string& text) : message(text) {}

  void value(std::string_view key, std::string_view text) override {
    if (key == "stream") stream = text;
    if (!has_message && is_one_of(key, {"log", "message", "msg", "MESSAGE", "textPayload"})) {
      message = text;
      has_message = true;
    }
  }

  std::string& message;
  std::string stream;
  bool has_message = false;
};

}  // namespace

std::optional<JsonLogRecord> read_json_log_record(std::string_view line, std::string& message) {
  RecordListener record(message);
  if (!line.starts_with('{') || !parse_json(line, record) || !record.has_message) return std::nullopt;
  return JsonLogRecord{.is_stderr = record.stream == "stderr",
                       .ends_lines_itself = line.starts_with(R"({"log":")") && !record.stream.empty()};
}

}  // namespace culprit
