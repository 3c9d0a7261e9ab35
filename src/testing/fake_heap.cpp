#include "testing/fake_heap.h"

#include "base/wording.h"

namespace culprit {
namespace {

std::string big_endian(uint64_t value, unsigned bytes = 8) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string top_record(char tag, const std::string& body) {
  return tag + big_endian(0, 4) + big_endian(body.size(), 4) + body;
}

}  // namespace

FakeHeap::FakeHeap() {
  define("java/lang/Object", {}, "");
  for (const char* name : {"java/lang/Class", "[B", "[Ljava/lang/Object;", "java/lang/ClassLoader"}) define(name);
  define("java/lang/String", {"value"});
  define("java/lang/Thread", {"name", "target", "parkBlocker", "eetop", "threadLocals", "contextClassLoader"});
  define("java/lang/ref/Reference", {"referent", "next"});
  define("java/util/ArrayList", {"elementData"});
}

FakeHeap::Address FakeHeap::place(size_t size) { return std::exchange(next_, next_ + (size + 7) / 8 * 8); }

uint64_t FakeHeap::name_id(const std::string& name) {
  top_records_ += top_record(1, big_endian(++serial_) + name);
  return serial_;
}

uint64_t FakeHeap::field_id(const std::string& declaration) {
  return declaration.starts_with("int ") ? *int_fields_.insert(name_id(declaration.substr(4))).first
                                         : name_id(declaration);
}

uint64_t FakeHeap::load(const std::string& name, Address address) {
  const uint64_t id = name_id(name);
  top_records_ += top_record(2, big_endian(id, 4) + big_endian(address) + big_endian(0, 4) + big_endian(id));
  return id;
}

FakeHeap::Address FakeHeap::define(const std::string& name, const std::vector<std::string>& fields,
                                   const std::string& super, Address loader) {
  const Address address = place(96);
  load(name, address);
  Class type{super.empty() ? 0 : by_name_.at(super), loader};
  for (const std::string& field : fields)
    type.is_int.push_back(int_fields_.contains(type.fields.emplace_back(field_id(field))));
  if (!super.empty()) std::ranges::copy(classes_.at(type.super).is_int, std::back_inserter(type.is_int));
  classes_[by_name_[name] = address] = type;
  if (loader == 0) add_root(address);
  return address;
}

void FakeHeap::set_static(const std::string& class_name, const std::string& field, Address value) {
  if (!by_name_.contains(class_name)) define(class_name);
  classes_.at(by_name_.at(class_name)).statics[field_id(field)] = value;
}

FakeHeap::Address FakeHeap::make(const std::string& class_name, std::vector<Address> values) {
  values.resize(classes_.at(by_name_.at(class_name)).is_int.size());
  return objects_.emplace(place(12 + 4 * values.size()), Object{by_name_.at(class_name), values}).first->first;
}

FakeHeap::Address FakeHeap::array(const std::vector<Address>& elements) {
  return objects_.emplace(place(16 + 4 * elements.size()), Object{by_name_.at("[Ljava/lang/Object;"), elements})
      .first->first;
}

FakeHeap::Address FakeHeap::bytes(const std::string& contents) {
  return objects_.emplace(place(16 + contents.size()), Object{0, {}, contents}).first->first;
}

FakeHeap::Address FakeHeap::thread(const std::string& name, Address task, const std::vector<std::string>& frames,
                                   const std::vector<Address>& locals) {
  const Address object = make("java/lang/Thread", {string(name), task});
  std::string trace;
  for (const std::string& frame : frames) {
    const uint64_t method = name_id(frame.substr(frame.find('.') + 1));
    const uint64_t type = load(frame.substr(0, frame.find('.')), 0);
    top_records_ += top_record(4, big_endian(method) + big_endian(method) + big_endian(0) + big_endian(0) +
                                      big_endian(type, 4) + big_endian(0, 4));
    trace += big_endian(method);
  }
  const std::string serial = big_endian(++serial_, 4);
  top_records_ += top_record(5, serial + serial + big_endian(frames.size(), 4) + trace);
  root_records_ += '\x08' + big_endian(object) + serial + serial;
  for (const Address local : locals)
    root_records_ += '\x03' + big_endian(local) + serial + big_endian(frames.size() - 1, 4);
  return object;
}

void FakeHeap::add_root(Address object) { root_records_ += '\xFF' + big_endian(object); }

void FakeHeap::add_native_root(Address object) { root_records_ += '\x01' + big_endian(object) + big_endian(0); }

std::string FakeHeap::instance_fields(const Object& object) const {
  std::string bytes;
  for (size_t field = 0; field < object.values.size(); ++field)
    bytes += big_endian(object.values[field], classes_.at(object.type).is_int[field] ? 4 : 8);
  return bytes;
}

std::string FakeHeap::file(uint64_t seconds) const {
  const auto declared = [&](uint64_t name) {
    return big_endian(name) + (int_fields_.contains(name) ? '\x0A' : '\x02');
  };
  std::string classes;
  for (const auto& [address, type] : classes_) {
    classes += '\x20' + big_endian(address) + big_endian(0, 4) + big_endian(type.super) + big_endian(type.loader) +
               std::string(4 * 8 + 4 + 2, '\0') + big_endian(type.statics.size(), 2);
    for (const auto& [name, value] : type.statics)
      classes += declared(name) + big_endian(value, int_fields_.contains(name) ? 4 : 8);
    classes += big_endian(type.fields.size(), 2);
    for (const uint64_t name : type.fields) classes += declared(name);
  }
  std::string objects;
  for (const auto& [address, object] : objects_) {
    const std::string head = big_endian(address) + big_endian(0, 4);
    if (object.type == 0) {
      objects += '\x23' + head + big_endian(object.contents.size(), 4) + '\x08' + object.contents;
    } else if (object.type == by_name_.at("[Ljava/lang/Object;")) {
      objects += '\x22' + head + big_endian(object.values.size(), 4) + big_endian(object.type);
      for (const Address value : object.values) objects += big_endian(value);
    } else {
      const std::string fields = instance_fields(object);
      objects += '\x21' + head + big_endian(object.type) + big_endian(fields.size(), 4);
      objects += fields;
    }
  }
  return std::string("JAVA PROFILE 1.0.2\0", 19) + big_endian(8, 4) + big_endian(1000 * seconds) + top_records_ +
         top_record(0x1C, classes) + top_record(0x1C, objects) + top_record(0x1C, root_records_) + top_record(0x2C, "");
}

std::vector<std::string> heap_rows(const std::string& file, const std::string& table,
                                   const std::vector<std::string>& keys, const std::string& object) {
  const Examined examined = examine_heap(file);
  const Report report =
      investigate(examined.incident, {.details = {.heap = HeapQuery{.object = object, .choice = {{table}}}}});
  const Table& made = report.processes.at(0).tables.at(0);
  std::vector<std::string> rows;
  for (const std::vector<Cell>& row : made.rows) {
    std::vector<std::string> cells;
    for (const std::string& key : keys) {
      const auto column =
          static_cast<size_t>(std::ranges::find(made.columns, key, &Column::key) - made.columns.begin());
      const auto* lines = std::get_if<std::vector<std::string>>(&row.at(column));
      cells.push_back(lines != nullptr ? joined(*lines, "\n")
                                       : format_cell(row.at(column), made.columns.at(column).unit));
    }
    rows.push_back(joined(cells, "|"));
  }
  return rows;
}

FakeHeap shop_heap(int baskets) {
  FakeHeap heap;
  const auto fill = [&](const std::string& class_name, int count) {
    heap.define(class_name, {"data"});
    std::vector<FakeHeap::Address> elements(static_cast<size_t>(count));
    for (auto& element : elements) element = heap.make(class_name, {heap.bytes(std::string(992, 'x'))});
    return heap.list(elements);
  };
  heap.set_static("com/shop/Baskets", "OPEN", fill("com/shop/Basket", baskets));
  heap.set_static("com/shop/Catalogue", "ITEMS", fill("com/shop/Item", 300));
  return heap;
}

}  // namespace culprit
