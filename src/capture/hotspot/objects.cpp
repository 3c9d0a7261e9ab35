#include "capture/hotspot/objects.h"

#include <fmt/core.h>
#include <utf8.h>

#include <bit>

#include "base/cursor.h"

namespace culprit::hotspot {
namespace {

std::string utf8_of_characters(std::string_view bytes, size_t width) {
  std::u16string units;
  for (Cursor in(bytes, ByteOrder::little); in.remaining() >= width;) units += static_cast<char16_t>(in.integer(width));
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    text += "...";  // at half a surrogate pair
  }
  return text;
}

}  // namespace

Objects::Objects(const Vm& vm)
    : vm_(vm),
      references_(compression("UseCompressedOops", "CompressedOops", "_narrow_oop")),
      classes_(compression("UseCompressedClassPointers", "CompressedKlassPointers", "_narrow_klass")),
      has_compact_headers_(vm.flag("UseCompactObjectHeaders") == true),
      has_coloured_pointers_(vm.flag("UseZGC") == true),
      has_colours_below_(has_coloured_pointers_ && vm.flag("ZGenerational").value_or(vm.release() > 21)) {}

std::optional<Objects::Compression> Objects::compression(std::string_view flag, std::string_view holder,
                                                         std::string_view name) const {
  if (vm_.flag(flag) == false) return std::nullopt;
  const auto value = [&](std::string_view part) {
    return vm_.get_static(vm_.either({fmt::format("{}::{}", holder, part), fmt::format("{}::{}.{}", holder, name, part),
                                      fmt::format("Universe::{}.{}", name, part)}));
  };
  return Compression{value("_base"), value("_shift")};
}

Address Objects::root_at(Address slot) const {
  const uint64_t pointer = vm_.word(slot);
  // The older ZGC maps the heap once for each colour, so its pointers can be followed as they are.
  if (!has_colours_below_) return pointer;
#ifdef __x86_64__
  // One of bits 12 to 15 is set, and the address starts just above it.
  constexpr unsigned first_remapped_bit = 12;
  return pointer >> (first_remapped_bit + 1 + std::countr_zero(pointer >> first_remapped_bit | 8U));
#else
  return pointer >> 16U;
#endif
}

Address Objects::reference_at(Address slot) const {
  return references_ ? references_->expand(vm_.integer(slot, 4)) : root_at(slot);
}

Address Objects::class_of(Address object) const {
  if (!classes_) return vm_.get(object, "oopDesc::_metadata._klass");
  return classes_->expand(has_compact_headers_
                              ? vm_.word(object) >> static_cast<uint64_t>(vm_.constant("markWord::klass_shift")) % 64
                              : vm_.get(object, "oopDesc::_metadata._compressed_klass"));
}

std::optional<JavaField> Objects::field_of(Address object, std::string_view holder, std::string_view name) const {
  for (const Address klass : ancestry_of(vm_, class_of(object))) {
    if (class_name(vm_, klass) != holder) continue;
    for (JavaField& field : fields_of_class(vm_, klass)) {
      if (field.name == name) return std::move(field);
    }
  }
  return std::nullopt;
}

std::string Objects::elements_of(Address array, size_t element_size, size_t most) const {
  const Address klass = class_of(array);
  expect(class_name(vm_, klass) == (element_size == 1 ? "[B" : "[C"), "the text of a string");
  const uint64_t header_size = vm_.get(klass, "Klass::_layout_helper") >>
                                   static_cast<uint64_t>(vm_.constant("Klass::_lh_header_size_shift")) % 32 &
                               static_cast<uint64_t>(vm_.constant("Klass::_lh_header_size_mask"));
  // The length follows the mark and the pointer to the class.
  const uint64_t length = vm_.integer(array + word_size + (has_compact_headers_ ? 0 : classes_ ? 4 : word_size), 4);
  return vm_.bytes(array + header_size, std::min<uint64_t>(length, most) * element_size);
}

std::string Objects::text_of(Address object, size_t most_characters) const {
  constexpr std::string_view string_class = "java/lang/String";
  const auto value = field_of(object, string_class, "value");
  const Address array = value ? reference_at(object + value->offset) : object;
  const auto coder = field_of(object, string_class, "coder");
  if (!coder) return utf8_of_characters(elements_of(array, 2, most_characters), 2);
  const size_t width = vm_.integer(object + coder->offset, 1) == 0 ? 1 : 2;
  return utf8_of_characters(elements_of(array, 1, most_characters * width), width);
}

}  // namespace culprit::hotspot
