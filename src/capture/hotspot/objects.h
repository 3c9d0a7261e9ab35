// Objects on the Java heap, with compressed or plain pointers and with either kind of header.
#pragma once

#include "capture/hotspot/classes.h"

namespace culprit::hotspot {

struct ObjectFormat {
  struct Compression {
    Address base = 0;
    uint64_t shift = 0;

    [[nodiscard]] Address expand(uint64_t narrow) const { return narrow == 0 ? 0 : base + (narrow << shift % 64); }
  };

  std::optional<Compression> references;
  std::optional<Compression> classes;
  uint64_t class_shift = 0;  // within a compact header; 0 without those
  // Shenandoah copies objects while the program runs, and leaves the address of the copy in the original.
  bool has_copies = false;

  [[nodiscard]] uint64_t reference_bytes() const { return references ? 4 : word_size; }
  // Where an array's length lies.
  [[nodiscard]] uint64_t header_bytes() const { return word_size + (class_shift != 0 ? 0 : classes ? 4 : word_size); }
  // From an object's first two words.
  [[nodiscard]] Address class_in(uint64_t mark, uint64_t next) const {
    return classes ? classes->expand(class_shift != 0 ? mark >> class_shift : static_cast<uint32_t>(next)) : next;
  }
  // What a collector has put into the mark, if it has.
  static uint64_t forwarding_in(uint64_t mark) { return (mark & 3U) == 3 ? mark - 3 : 0; }
};

// A null pointer is 0. Fields are named with the class that declares them, such as `java/lang/Thread`.
class Objects {
 public:
  explicit Objects(const Vm& vm);

  [[nodiscard]] const ObjectFormat& format() const { return format_; }
  // ZGC leaves stale pointers behind, which only its forwarding tables could put right. They can lead to any object.
  [[nodiscard]] bool may_be_stale() const { return has_coloured_pointers_; }

  // What a pointer in a register or on a stack refers to.
  [[nodiscard]] Address target_of(uint64_t pointer, bool is_narrow) const;
  // What a full-width pointer elsewhere outside the heap refers to.
  [[nodiscard]] Address root_at(Address slot) const;
  // The same through a pointer to such a pointer.
  [[nodiscard]] Address handle_at(Address slot) const;
  // What a field or an element refers to.
  [[nodiscard]] Address reference_at(Address slot) const;
  [[nodiscard]] Address class_of(Address object) const;
  // The `Class` object of a class, and the other way round. A primitive type has no class.
  [[nodiscard]] Address mirror_of(Address klass) const;
  [[nodiscard]] Address class_in_mirror(Address mirror) const;
  // Null, or nothing, if the object is null or has no such field.
  [[nodiscard]] Address reference_in(Address object, std::string_view holder, std::string_view name) const;
  [[nodiscard]] std::optional<uint64_t> number_in(Address object, std::string_view holder, std::string_view name) const;
  // The start of a `String` or a `char[]`, in UTF-8.
  [[nodiscard]] std::string text_of(Address object, size_t most_characters) const;

 private:
  [[nodiscard]] std::optional<ObjectFormat::Compression> compression(std::string_view flag, std::string_view holder,
                                                                     std::string_view name) const;
  [[nodiscard]] std::optional<JavaField> field_of(Address object, std::string_view holder, std::string_view name) const;
  [[nodiscard]] std::optional<JavaField> search_field(Address klass, std::string_view holder,
                                                      std::string_view name) const;
  [[nodiscard]] std::string elements_of(Address array, size_t element_size, size_t most) const;

  const Vm& vm_;
  ObjectFormat format_;
  bool has_coloured_pointers_;
  bool has_colours_below_;
  mutable HashMap<std::pair<Address, std::string>, std::optional<JavaField>> fields_;
};

}  // namespace culprit::hotspot
