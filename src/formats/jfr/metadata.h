// The metadata record holds a table of strings, and then a tree like that of an XML document, whose names and
// attributes are positions in the table:
//
//   root > metadata > class {name=jdk.ThreadPark, id=7} > field {name=duration, class=206} > annotation {class=…}
//
// A field with `constantPool` holds the key of a constant, and one with `dimension` a count and that many values.
// Annotations give units. Version 1.0, of JDK 9 and 10, has `com.oracle.jdk.` where later ones have `jdk.`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "base/hash.h"

namespace culprit {

struct JfrType;

enum class JfrForm : uint8_t { structure, boolean, int8, uint16, int16, int32, int64, float32, float64, string };

enum class JfrUnit : uint8_t { none, bytes, share, tick_span, span, tick_time, epoch_time };

struct JfrField {
  std::string name;
  const JfrType* type = nullptr;
  bool is_constant = false;
  bool is_array = false;
  bool is_unsigned = false;
  bool is_varint = false;  // it, or each of its elements, is written as one
  JfrUnit unit = JfrUnit::none;
  double seconds_per_unit = 0;  // of a `span` or `epoch_time`
};

struct JfrType {
  uint64_t id = 0;
  size_t index = 0;  // among the types of its chunk
  std::string name;
  JfrForm form = JfrForm::structure;
  std::vector<JfrField> fields;
  bool is_all_varints = false;

  // `ThreadPark` for one of the JDK's events; any other keeps its package.
  [[nodiscard]] std::string_view event_name() const;
};

class JfrMetadata {
 public:
  // From the body of the record. Nothing if it is damaged.
  static std::optional<JfrMetadata> parse(Cursor in);

  JfrMetadata(JfrMetadata&&) = default;
  JfrMetadata& operator=(JfrMetadata&&) = default;

  [[nodiscard]] const std::vector<JfrType>& types() const { return types_; }
  [[nodiscard]] const JfrType* find(uint64_t id) const {
    if (id < by_small_id_.size()) return by_small_id_[id];
    const auto* found = find_in(by_large_id_, id);
    return found != nullptr ? *found : nullptr;
  }

 private:
  JfrMetadata() = default;

  std::vector<JfrType> types_;
  std::vector<const JfrType*> by_small_id_ = std::vector<const JfrType*>(8192);
  HashMap<uint64_t, const JfrType*> by_large_id_;
};

}  // namespace culprit
