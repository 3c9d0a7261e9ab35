#include "tables/heap_source.h"

namespace culprit {
namespace {

// Reading one object costs as much as reading thousands around it. A query that wants one of a type will want the next.
class NeighbourContents : public ContentSource {
 public:
  explicit NeighbourContents(const HeapDump& dump) : dump_(dump) {}

  void visit(std::span<const ObjectId> objects, const Visit& visit) const override {
    for (const ObjectId object : objects) {
      const Page& page = page_with(object);
      const auto found = std::ranges::lower_bound(page.places, object, {}, &Place::object);
      if (found != page.places.end() && found->object == object)
        visit(object, std::string_view(page.bytes).substr(found->offset, found->size));
    }
  }
  [[nodiscard]] double sample(uint64_t most_bytes, const Visit& visit) const override {
    return dump_.contents->sample(most_bytes, visit);
  }

 private:
  struct Place {
    ObjectId object;
    uint32_t offset;
    uint32_t size;
  };
  struct Page {
    std::vector<Place> places;
    std::string bytes;
  };

  const Page& page_with(ObjectId object) const {
    constexpr uint64_t page_objects = 8192;
    constexpr size_t most_bytes = size_t{512} << 20U;
    const std::pair key(dump_.graph.object_types[object], object / page_objects);
    if (const Page* known = find_in(pages_, key)) return *known;
    if (kept_bytes_ > most_bytes) {
      pages_.clear();
      kept_bytes_ = 0;
    }
    std::vector<ObjectId> wanted;
    const uint64_t end = std::min<uint64_t>((key.second + 1) * page_objects, dump_.graph.root());
    for (auto other = static_cast<ObjectId>(std::max<uint64_t>(key.second * page_objects, 1)); other < end; ++other) {
      if (dump_.graph.object_types[other] == key.first) wanted.push_back(other);
    }
    Page page;
    page.places.reserve(wanted.size());
    dump_.contents->visit(wanted, [&](ObjectId found, std::string_view bytes) {
      page.places.push_back({found, static_cast<uint32_t>(page.bytes.size()), static_cast<uint32_t>(bytes.size())});
      page.bytes += bytes;
    });
    std::ranges::sort(page.places, {}, &Place::object);
    page.bytes.shrink_to_fit();
    kept_bytes_ += page.bytes.size() + page.places.size() * sizeof(Place);
    return pages_[key] = std::move(page);
  }

  const HeapDump& dump_;
  mutable HashMap<std::pair<TypeId, uint64_t>, Page> pages_;
  mutable size_t kept_bytes_ = 0;
};

}  // namespace

HeapSource::HeapSource(const HeapDump& heap_dump, size_t heap_number)
    : dump(heap_dump),
      graph(dump.graph),
      number(heap_number),
      addresses_(*graph.addresses),
      contents_(std::make_unique<NeighbourContents>(dump)) {}

ObjectId HeapSource::find(std::string_view address) {
  if (address == "root") return graph.root();
  const auto parsed = parse_address(address);
  const ObjectId object = parsed ? addresses_.find(*parsed) : no_object;
  return object != no_object && dump.tree.is_reachable(object) ? object : no_object;
}

Value HeapSource::address_of(ObjectId object) const {
  if (object == no_object) return {};
  return object == graph.root() ? Value("root") : address_value(graph.addresses->address_of(object));
}

const std::vector<HeapSource::ClassRun>& HeapSource::class_runs() {
  if (!class_runs_.empty()) return class_runs_;
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    if (dump.tree.census()[type].instances > 0) class_runs_.push_back({type});
  }
  std::ranges::stable_sort(class_runs_, {}, [&](const ClassRun& run) { return graph.types[run.type].name.view(); });
  size_t end = 0;
  for (ClassRun& run : class_runs_) {
    run.begin = end;
    run.end = end += dump.tree.census()[run.type].instances;
  }
  return class_runs_;
}

std::span<const ObjectId> HeapSource::by_class() {
  if (by_class_) return by_class_->all();
  LargeArray<ObjectId> objects(*graph.workspace, dump.tree.reachable_objects() + 1);
  std::vector<size_t> places(graph.types.size());
  for (const ClassRun& run : class_runs()) places[run.type] = run.begin;
  for (ObjectId object = 1; object < graph.root(); ++object) {
    if (dump.tree.is_reachable(object)) objects[places[graph.object_types[object]]++] = object;
  }
  return by_class_.emplace(std::move(objects)).all();
}

ObjectId HeapSource::dominator_of(ObjectId object) {
  if (dominators_) return (*dominators_)[object];
  LargeArray<ObjectId>& dominators = dominators_.emplace(*graph.workspace, graph.links.size());
  for (ObjectId parent = 1; parent <= graph.root(); ++parent) {
    if (dump.tree.is_reachable(parent))
      dump.tree.for_each_child(graph, parent, [&](ObjectId child) { dominators[child] = parent; });
  }
  return dominators[object];
}

std::vector<ObjectId> HeapSource::referrers_of(ObjectId object) {
  if (!referrers_) referrers_.emplace(graph, dump.tree);
  std::vector<ObjectId> found = referrers_->of(object);
  if (std::ranges::binary_search(graph.references(graph.root()), object)) found.push_back(graph.root());
  return found;
}

std::vector<ObjectId> HeapSource::strong_path_to(ObjectId object) {
  if (!paths_) paths_.emplace(graph, RootPaths::Through::strong_references);
  paths_->expect(object);
  return paths_->path_to(object);
}

const std::vector<Symbol>& HeapSource::slot_names(TypeId type) {
  slot_names_.resize(graph.types.size());
  std::vector<Symbol>& names = slot_names_[type];
  if (!names.empty()) return names;
  for (const PlacedField& placed : graph.fields_of(type)) {
    if (placed.field->kind == ValueKind::reference) names.push_back(placed.field->name);
  }
  names.resize(graph.layouts[type].slots);
  return names;
}

bool HeapSource::has_field_named(std::string_view name) {
  if (field_names_.empty()) {
    for (const HeapType& type : graph.types) {
      for (const Field& field : type.fields) field_names_[field.name.view()] = true;
      for (const Field& field : type.statics) field_names_[field.name.view()] = true;
    }
  }
  return field_names_.contains(name);
}

}  // namespace culprit
