// Objects on the Java heap, with compressed or plain pointers and with either kind of header.
#pragma once

#include "capture/hotspot/classes.h"

namespace culprit::hotspot {

class Objects {
 public:
  explicit Objects(const Vm& vm);

  // ZGC leaves stale pointers behind, which only its forwarding tables could put right. They can lead to any object.
  [[nodiscard]] bool may_be_stale() const { return has_coloured_pointers_; }

  // What a full-width pointer outside the heap refers to.
  [[nodiscard]] Address root_at(Address slot) const;
  // What a field or an element refers to; 0 for null.
  [[nodiscard]] Address reference_at(Address slot) const;
  [[nodiscard]] Address class_of(Address object) const;
  // A field that the object has from the class of this name, such as `java/lang/Thread`.
  [[nodiscard]] std::optional<JavaField> field_of(Address object, std::string_view holder, std::string_view name) const;
  // The start of a `String` or a `char[]`, in UTF-8.
  [[nodiscard]] std::string text_of(Address object, size_t most_characters) const;

 private:
  struct Compression {
    Address base = 0;
    uint64_t shift = 0;

    [[nodiscard]] Address expand(uint64_t narrow) const { return narrow == 0 ? 0 : base + (narrow << shift % 64); }
  };

  [[nodiscard]] std::optional<Compression> compression(std::string_view flag, std::string_view holder,
                                                       std::string_view name) const;
  [[nodiscard]] std::string elements_of(Address array, size_t element_size, size_t most) const;

  const Vm& vm_;
  std::optional<Compression> references_;
  std::optional<Compression> classes_;
  bool has_compact_headers_;
  bool has_coloured_pointers_;
  bool has_colours_below_;
};

}  // namespace culprit::hotspot
