#include "formats/jfr/privacy.h"

#include <set>

#include "base/scan.h"
#include "base/secrets.h"
#include "base/workspace.h"
#include "formats/jfr/chunk.h"
#include "formats/jfr/value.h"

namespace culprit {
namespace {

// Every length stays as it is, so the offsets in the chunk stay true.
void overwrite_with_stars(const JfrString& string, std::string& chunk) {
  for (char& byte :
       std::span(chunk).subspan(static_cast<size_t>(string.bytes.data() - chunk.data()), string.bytes.size())) {
    const bool continues_varint =
        string.form == JfrString::Form::utf16_varints && (static_cast<uint8_t>(byte) & 0x80U) != 0;
    byte = continues_varint ? '\xAA' : '*';
  }
}

bool holds_secret(std::string_view event_name, std::string_view field, const JfrValue& value) {
  if (is_private_field(event_name, field)) return true;
  const std::string text = value.text(SIZE_MAX);
  return may_hold_secret(text) && mask_secrets(text) != text;
}

// A thread is written again with each checkpoint, so its name is looked for everywhere.
void mask_thread_names(const JfrChunk& chunk, std::string& bytes) {
  std::set<std::string> names;
  for (const JfrType& type : chunk.metadata().types()) {
    if (type.name != "java.lang.Thread") continue;
    chunk.for_each_constant(type, [&](std::string_view constant) {
      for (const char* field : {"osName", "javaName"}) {
        const std::string_view name = JfrValue(chunk, type, constant)[field].string().bytes;
        if (may_hold_secret(name) && mask_secrets(name) != name) names.emplace(name);
      }
    });
  }
  // The longer of two that begin alike goes first.
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    std::string masked = mask_secrets(*name);
    masked.resize(name->size(), '*');
    for (size_t at = 0; (at = bytes.find(*name, at)) != std::string::npos; at += masked.size())
      masked.copy(&bytes[at], masked.size());
  }
}

}  // namespace

bool is_private_field(std::string_view event_name, std::string_view field) {
  if (field == "value") return event_name != "ActiveSetting";
  return is_one_of(field, {"jvmArguments", "jvmFlags", "javaArguments", "commandLine", "command", "options", "oldValue",
                           "newValue", "message", "exceptionMessage", "errorMessage"}) ||
         (field == "description" && event_name == "OldObjectSample");
}

std::shared_ptr<const RandomFile> masked_recording(const RandomFile& file) {
  auto copy = std::make_shared<RandomFile>(open_temporary_file());
  std::vector<std::string> problems;
  for (const ChunkPlace& place : list_chunks(file, problems)) {
    std::string bytes(place.size, '\0');
    file.read(place.offset, bytes);
    const JfrChunk chunk(place, bytes);
    if (!chunk.fault().empty()) continue;
    chunk.for_each_event([&](const JfrType& type, const JfrRecord& record) {
      JfrValue(chunk, type, record.body).for_each_field([&](const JfrField& field, const JfrValue& value) {
        if (field.type->form != JfrForm::string || field.is_array) return;
        const JfrString string = value.string();
        if (!string.bytes.empty() && holds_secret(type.event_name(), field.name, value))
          overwrite_with_stars(string, bytes);
      });
    });
    mask_thread_names(chunk, bytes);
    copy->append(bytes);
  }
  return copy;
}

}  // namespace culprit
