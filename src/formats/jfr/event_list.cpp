#include "formats/jfr/event_list.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "formats/jfr/privacy.h"
#include "formats/jfr/strings.h"

namespace culprit {
namespace {

// Types that are shown by their name, and not field by field.
bool is_shown_whole(const JfrType& type) {
  return type.form != JfrForm::structure || type.fields.size() == 1 ||
         is_one_of(after_last(type.name, '.'),
                   {"Thread", "Class", "StackTrace", "Method", "ClassLoader", "Module", "Package"});
}

ListedEvent::Measure measure_of(const JfrField& field) {
  using Measure = ListedEvent::Measure;
  if (field.unit == JfrUnit::span || field.unit == JfrUnit::tick_span) return Measure::seconds;
  return field.unit == JfrUnit::bytes ? Measure::bytes : field.unit == JfrUnit::share ? Measure::share : Measure::none;
}

}  // namespace

std::string JfrEventList::text_of(const JfrValue& value, std::string_view field) const {
  if (filter_.shows_secrets) return value.text(SIZE_MAX);
  const std::string text = value.text();
  if (!text.empty() && is_private_field(type_->event_name(), field)) return "***";
  return may_hold_secret(text) ? mask_secrets(text) : text;
}

JfrEventList::Value JfrEventList::value_of(const JfrField& field, const JfrValue& value) {
  const std::string_view type = after_last(field.type->name, '.');
  if (type == "StackTrace") return names_.stack(value);
  if (!value) return {};
  if (field.is_array) return counted(Cursor(value.bytes(), ByteOrder::big).varint(), "element");
  if (type == "Thread") return names_.thread(value).name.str();
  if (type == "Class") return names_.class_name(value).str();
  if (type == "Method") return fmt::format("{}.{}", names_.class_name(value["type"]).view(), value["name"].text());
  if (is_one_of(type, {"ClassLoader", "Module", "Package"})) return value["name"].text();
  if (field.type->form == JfrForm::boolean) return std::string(value.integer() == 1 ? "true" : "false");
  if (field.type->form == JfrForm::uint16) {
    Cursor in(value.bytes(), ByteOrder::big);
    in.varint();
    return JfrString{JfrString::Form::utf16_varints, 0, value.bytes().substr(0, value.bytes().size() - in.remaining())}
        .decoded(1);
  }
  if (field.unit >= JfrUnit::tick_span) {
    const auto seconds = value.seconds();
    if (!seconds) return {};
    return field.unit >= JfrUnit::tick_time ? Value(format_instant(*seconds)) : Value(*seconds);
  }
  // An unsigned number can be too large for a signed one.
  if (const auto whole = value.integer(); whole && (*whole >= 0 || !field.is_unsigned)) return *whole;
  if (const auto real = value.number()) return *real;
  if (field.type->form == JfrForm::float32 || field.type->form == JfrForm::float64) return {};
  return text_of(value, field.name);
}

// An absent value still has its fields, so that all events of a type have the same.
void JfrEventList::add_fields(const JfrValue& owner, const std::string& prefix, int depth, ListedEvent& event) {
  constexpr int deepest = 1;
  constexpr size_t most_fields = 256;
  owner.for_each_field([&](const JfrField& field, const JfrValue& value) {
    if (event.fields.size() == most_fields) return;
    if (field.is_array || is_shown_whole(*field.type)) {
      event.fields.push_back({names_.intern(prefix + field.name), measure_of(field), value_of(field, value)});
    } else if (depth < deepest) {
      add_fields(value, prefix + field.name + '.', depth + 1, event);
    }
  });
}

ListedEvent JfrEventList::decode(const JfrValue& event) {
  type_ = event.type();
  ListedEvent decoded{time_of(event), names_.intern(type_->name)};
  decoded.fields.reserve(type_->fields.size());
  add_fields(event, "", 0, decoded);
  return decoded;
}

std::vector<ListedEvent> JfrEventList::finish() {
  std::vector<ListedEvent> events;
  for (auto& [type, found] : by_type_) {
    std::ranges::stable_sort(found, {}, &std::pair<double, std::string_view>::first);
    if (filter_.most_listed > 0 && found.size() > filter_.most_listed) found.resize(filter_.most_listed);
    for (const auto& [time, bytes] : found) events.push_back(decode({chunk_, *type, bytes}));
  }
  return events;
}

}  // namespace culprit
