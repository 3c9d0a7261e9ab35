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
      format_{compression("UseCompressedOops", "CompressedOops", "_narrow_oop"),
              compression("UseCompressedClassPointers", "CompressedKlassPointers", "_narrow_klass"),
              vm.flag("UseCompactObjectHeaders") == true
                  ? static_cast<uint64_t>(vm.constant("markWord::klass_shift")) % 64
                  : 0,
              vm.flag("UseShenandoahGC") == true},
      has_coloured_pointers_(vm.flag("UseZGC") == true),
      has_colours_below_(has_coloured_pointers_ && vm.flag("ZGenerational").value_or(vm.release() > 21)) {}

std::optional<ObjectFormat::Compression> Objects::compression(std::string_view flag, std::string_view holder,
                                                              std::string_view name) const {
  if (vm_.flag(flag) == false) return std::nullopt;
  const auto value = [&](std::string_view part) {
    return vm_.get_static(vm_.either({fmt::format("{}::{}", holder, part), fmt::format("{}::{}.{}", holder, name, part),
                                      fmt::format("Universe::{}.{}", name, part)}));
  };
  return ObjectFormat::Compression{value("_base"), value("_shift")};
}

Address Objects::target_of(uint64_t pointer, bool is_narrow) const {
  const Address object =
      is_narrow && format_.references ? format_.references->expand(static_cast<uint32_t>(pointer)) : pointer;
  const Address copy = object != 0 && format_.has_copies ? ObjectFormat::forwarding_in(vm_.word(object)) : 0;
  return copy != 0 ? copy : object;
}

Address Objects::root_at(Address slot) const {
  const uint64_t pointer = vm_.word(slot);
  // The older ZGC maps the heap once for each colour, so its pointers can be followed as they are.
  if (!has_colours_below_) return target_of(pointer, false);
#ifdef __x86_64__
  // One of bits 12 to 15 is set, and the address starts just above it.
  constexpr unsigned first_remapped_bit = 12;
  return pointer >> (first_remapped_bit + 1 + std::countr_zero(pointer >> first_remapped_bit | 8U));
#else
  return pointer >> 16U;
#endif
}

Address Objects::handle_at(Address slot) const {
  const Address handle = vm_.word(slot);
  return handle == 0 ? 0 : root_at(handle);
}

Address Objects::reference_at(Address slot) const {
  return format_.references ? target_of(vm_.integer(slot, 4), true) : root_at(slot);
}

Address Objects::class_of(Address object) const {
  return format_.class_in(vm_.word(object), vm_.integer(object + word_size, format_.header_bytes() - word_size));
}

Address Objects::mirror_of(Address klass) const {
  const Address slot = klass + vm_.offset("Klass::_java_mirror");
  return vm_.release() == 8 ? root_at(slot) : handle_at(slot);
}

Address Objects::class_in_mirror(Address mirror) const {
  return vm_.word(mirror + vm_.get_static("java_lang_Class::_klass_offset"));
}

std::optional<JavaField> Objects::search_field(Address klass, std::string_view holder, std::string_view name) const {
  for (const Address ancestor : ancestry_of(vm_, klass)) {
    if (class_name(vm_, ancestor) != holder) continue;
    for (JavaField& field : fields_of_class(vm_, ancestor)) {
      if (field.name == name && !field.is_static) return std::move(field);
    }
  }
  return std::nullopt;
}

std::optional<JavaField> Objects::field_of(Address object, std::string_view holder, std::string_view name) const {
  if (object == 0) return std::nullopt;
  const std::pair key(class_of(object), fmt::format("{}.{}", holder, name));
  if (const auto* known = find_in(fields_, key)) return *known;
  auto field = search_field(key.first, holder, name);
  return fields_[key] = std::move(field);
}

Address Objects::reference_in(Address object, std::string_view holder, std::string_view name) const {
  const auto field = field_of(object, holder, name);
  return field ? reference_at(object + field->offset) : 0;
}

std::optional<uint64_t> Objects::number_in(Address object, std::string_view holder, std::string_view name) const {
  const auto field = field_of(object, holder, name);
  return field ? std::optional(vm_.integer(object + field->offset, size_of(kind_of(field->signature), 0)))
               : std::nullopt;
}

std::string Objects::elements_of(Address array, size_t element_size, size_t most) const {
  const Address klass = class_of(array);
  expect(class_name(vm_, klass) == (element_size == 1 ? "[B" : "[C"), "the text of a string");
  const uint64_t length = vm_.integer(array + format_.header_bytes(), 4);
  return vm_.bytes(array + layout_of(vm_, klass).bytes, std::min<uint64_t>(length, most) * element_size);
}

std::string Objects::text_of(Address object, size_t most_characters) const {
  constexpr std::string_view string_class = "java/lang/String";
  const Address value = reference_in(object, string_class, "value");
  const Address array = value != 0 ? value : object;
  const auto coder = number_in(object, string_class, "coder");
  if (!coder) return utf8_of_characters(elements_of(array, 2, most_characters), 2);
  const size_t width = coder == 0U ? 1 : 2;
  return utf8_of_characters(elements_of(array, 1, most_characters * width), width);
}

}  // namespace culprit::hotspot
