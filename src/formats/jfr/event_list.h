#pragma once

#include <vector>

#include "formats/jfr/names.h"

namespace culprit {

// Decodes every field of the events of any type, known or not.
class JfrEventList {
 public:
  JfrEventList(const JfrChunk& chunk, JfrNames& names, const EventFilter& filter)
      : chunk_(chunk), names_(names), filter_(filter) {}

  void add(const JfrValue& event) { by_type_[event.type()].emplace_back(time_of(event), event.bytes()); }
  std::vector<ListedEvent> finish();
  ListedEvent decode(const JfrValue& event);

 private:
  using Value = decltype(ListedEvent::Field::value);

  void add_fields(const JfrValue& owner, const std::string& prefix, int depth, ListedEvent& event);
  Value value_of(const JfrField& field, const JfrValue& value);
  [[nodiscard]] std::string text_of(const JfrValue& value, std::string_view field) const;

  const JfrChunk& chunk_;
  JfrNames& names_;
  const EventFilter& filter_;
  const JfrType* type_ = nullptr;  // of the event at hand
  Groups<const JfrType*, std::vector<std::pair<double, std::string_view>>> by_type_;
};

}  // namespace culprit
