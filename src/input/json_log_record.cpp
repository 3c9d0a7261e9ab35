#include "input/json_log_record.h"

#include "base/scan.h"
#include "input/json_events.h"

namespace culprit {
namespace {

struct RecordListener : JsonListener {
  explicit RecordListener(std::string& text) : message(text) {}

  void value(std::string_view key, std::string_view text) override {
    if (key == "stream") is_stderr = text == "stderr";
    if (!has_message && is_one_of(key, {"", "log", "message", "msg", "MESSAGE", "textPayload", "Output"})) {
      message = text;
      has_message = true;
    }
  }

  std::string& message;
  bool is_stderr = false;
  bool has_message = false;
};

}  // namespace

std::optional<JsonLogRecord> JsonLogReader::read(std::string_view line) {
  // Docker always writes its members in this order, and a quote within a string is escaped.
  constexpr std::string_view docker_start = R"({"log":)";
  constexpr std::string_view docker_stream = R"(,"stream":"std)";
  if (const size_t stream = line.starts_with(docker_start) ? line.find(docker_stream) : std::string_view::npos;
      stream != std::string_view::npos) {
    const auto message = decode_literal(line.substr(docker_start.size(), stream - docker_start.size()));
    if (message) return JsonLogRecord{*message, line.substr(stream + docker_stream.size()).starts_with("err"), true};
  }
  RecordListener record(message_);
  if (!line.starts_with('{') || !parse_json(line, record) || !record.has_message) return std::nullopt;
  return JsonLogRecord{message_, record.is_stderr};
}

std::optional<std::string_view> JsonLogReader::decode_literal(std::string_view literal) {
  if (const size_t escape = literal.find('\\');
      literal.starts_with('"') && escape != std::string_view::npos && literal.substr(escape) == R"(\n")")
    return message_.assign(literal.substr(1, escape - 1)).append("\n");
  if (const std::string_view* known = find_in(decoded_, literal)) return *known;
  RecordListener record(message_);
  if (!parse_json(literal, record) || !record.has_message) return std::nullopt;
  constexpr size_t most_remembered = 20'000;
  constexpr size_t longest_remembered = 500;
  const bool is_stack_line = !message_.empty() && is_space(message_.front()) && literal.size() < longest_remembered;
  if (is_stack_line && decoded_.size() < most_remembered) {
    const std::string_view key = decoded_texts_.emplace_back(literal);
    decoded_.emplace(key, decoded_texts_.emplace_back(message_));
  }
  return message_;
}

}  // namespace culprit
