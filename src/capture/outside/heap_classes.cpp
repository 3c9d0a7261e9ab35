#include "capture/outside/heap_classes.h"

#include <algorithm>

#include "base/scan.h"

namespace culprit::hotspot {

uint32_t HeapClass::offset_of(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &HeapField::name);
  return found == fields.end() ? 0 : found->offset;
}

HeapClasses::HeapClasses(const Vm& vm)
    : class_offset(vm.get_static("java_lang_Class::_klass_offset")),
      size_offset(vm.get_static("java_lang_Class::_oop_size_offset")),
      vm_(vm) {}

std::unique_ptr<HeapClass> HeapClasses::describe(Address klass, const HeapClass* super) const {
  auto type = std::make_unique<HeapClass>(
      HeapClass{.layout = layout_of(vm_, klass), .klass = klass, .name = class_name(vm_, klass)});
  const uint32_t reference_bytes = vm_.flag("UseCompressedOops") == true ? 4 : word_size;
  if (type->layout.is_array) {
    type->element = kind_of(after(type->name, "["));
    type->shape =
        type->element == ValueKind::reference ? HeapClass::Shape::object_array : HeapClass::Shape::primitive_array;
    expect(type->layout.element_bytes == size_of(type->element, reference_bytes), "the class of an array");
    return type;
  }
  if (type->name == "java/lang/Class") {
    type->shape = HeapClass::Shape::mirror;
    expect(class_offset + word_size <= type->layout.bytes && size_offset + 4 <= type->layout.bytes,
           "the class `Class`");
  }
  if (type->name == "jdk/internal/vm/StackChunk") type->shape = HeapClass::Shape::stack_chunk;
  for (JavaField& field : fields_of_class(vm_, klass)) {
    (field.is_static ? type->statics : type->fields)
        .push_back({std::move(field.name), kind_of(field.signature), static_cast<uint32_t>(field.offset)});
  }
  for (const HeapField& field : type->fields) type->values.push_back({field.offset, field.kind});
  if (super != nullptr) type->values.insert(type->values.end(), super->values.begin(), super->values.end());
  for (const HeapClass::Value& value : type->values) {
    expect(uint64_t{value.offset} + size_of(value.kind, reference_bytes) <= type->layout.bytes, "a field");
    if (value.kind == ValueKind::reference) type->references.push_back(value.offset);
    type->dumped_bytes += size_of(value.kind, word_size);
  }
  return type;
}

Address HeapClasses::constants_of(Address pool, const Objects& objects) const {
  if (vm_.has("ConstantPool::_resolved_references"))
    return objects.handle_at(pool + vm_.offset("ConstantPool::_resolved_references"));
  const Address cache = vm_.get(pool, "ConstantPool::_cache");
  return cache == 0 ? 0 : objects.handle_at(cache + vm_.offset("ConstantPoolCache::_resolved_references"));
}

void HeapClasses::update(const Objects& objects) {
  auto known = std::exchange(by_address_, {});
  all_.clear();
  for (const Address klass : all_classes(vm_)) {
    const Address mirror = objects.mirror_of(klass);
    // It is being loaded or unloaded.
    if (mirror == 0) continue;
    const bool is_array = is_array_class(vm_, klass);
    const std::pair identity(vm_.get(klass, "Klass::_name"),
                             is_array ? 0 : vm_.get(klass, "InstanceKlass::_constants"));
    const HeapClass* super = all_.empty() ? nullptr : is_array ? all_.front() : find(vm_.get(klass, "Klass::_super"));
    if (super == nullptr && !all_.empty()) continue;
    std::unique_ptr<HeapClass> type = std::move(known[klass]);
    if (type == nullptr || type->identity != identity) type = describe(klass, super);
    type->identity = identity;
    type->super = super;
    type->mirror = mirror;
    type->constants = is_array ? 0 : constants_of(identity.second, objects);
    type->serial = static_cast<uint32_t>(all_.size() + 1);
    all_.push_back(type.get());
    expect(by_address_.emplace(klass, std::move(type)).second, "the tree of classes");
  }
}

}  // namespace culprit::hotspot
