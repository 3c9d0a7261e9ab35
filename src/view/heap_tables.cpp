#include "view/heap_tables.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/failure.h"
#include "view/object_tables.h"

namespace culprit {
namespace {

void fill_heap_summary(Table& table, const HeapInput& input) {
  const HeapDump& dump = input.dump;
  table.layout = Layout::record;
  table.columns = {{"path", "file", Unit::name},
                   {"time", "taken"},
                   {"live_bytes", "reachable", Unit::bytes},
                   {"objects", "objects", Unit::count},
                   {"garbage_objects", "unreachable objects", Unit::count},
                   {"classes", "classes", Unit::count},
                   {"threads", "threads", Unit::count},
                   {"header_bytes", "bytes in a header", Unit::count},
                   {"reference_bytes", "bytes in a reference", Unit::count}};
  table.rows.push_back({dump.origin.path.str(), format_timestamp(dump.time), count_cell(dump.live_bytes()),
                        count_cell(dump.tree.reachable_objects()),
                        count_cell(dump.graph.root() - 1 - dump.tree.reachable_objects()),
                        count_cell(dump.graph.type_of_class_object.size()), count_cell(dump.thread_objects.size()),
                        count_cell(dump.graph.format.header_bytes), count_cell(dump.graph.format.reference_bytes)});
}

void fill_holders(Table& table, const HeapInput& input) {
  table.columns = {{"bytes", "retained", Unit::bytes},
                   {"share", "share", Unit::share},
                   {"holder", "holder", Unit::name, true},
                   {"address", "address"},
                   {"elements", "elements", Unit::count},
                   {"element_class", "of class", Unit::name},
                   {"path", "", Unit::lines}};
  input.query.choice.fill(table, input.facts->hoards, [&](const Hoard& hoard) -> std::vector<Cell> {
    return {count_cell(hoard.bytes),
            input.dump.share_of(hoard.bytes),
            hoard.holder.full_name(),
            hoard.holder.object != no_object ? Cell(address_text(input.dump.graph, hoard.holder.object)) : Cell(),
            hoard.elements ? count_cell(hoard.elements->count) : Cell(),
            hoard.elements ? Cell(std::string(input.facts->class_name(*hoard.elements))) : Cell(),
            std::vector{path_text(input.dump, hoard.path) + (hoard.is_weak ? " (weakly)" : "")}};
  });
}

// Classes of one name from several loaders are counted together.
void fill_histogram(Table& table, const HeapInput& input) {
  table.columns = {{"instances", "instances", Unit::count}, {"bytes", "size", Unit::bytes}};
  const HeapGraph& graph = input.dump.graph;
  Groups<Symbol, std::pair<TypeCensus, uint32_t>> by_name;
  std::vector<uint32_t> groups;
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    auto& [census, group] = by_name[graph.types[type].name];
    census = {census.instances + input.dump.tree.census()[type].instances,
              census.bytes + input.dump.tree.census()[type].bytes};
    groups.push_back(group = group == 0 ? type : group);
  }
  const bool has_totals = input.query.has_class_totals;
  const std::vector<uint64_t> retained =
      has_totals ? retained_by_group(graph, input.dump.tree, groups) : std::vector<uint64_t>();
  if (has_totals) table.columns.push_back({"retained_bytes", "retained", Unit::bytes});
  table.columns.push_back({"class", "class", Unit::name, true});
  std::vector rows(by_name.begin(), by_name.end());
  const RE2 pattern(input.query.class_pattern);
  std::erase_if(rows, [&](const auto& row) {
    return row.second.first.instances == 0 || !RE2::PartialMatch(row.first.str(), pattern);
  });
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.first.bytes; });
  input.query.choice.fill(table, rows, [&](const auto& row) {
    std::vector<Cell> cells{count_cell(row.second.first.instances), count_cell(row.second.first.bytes)};
    if (has_totals) cells.push_back(count_cell(retained[row.second.second]));
    cells.emplace_back(row.first.str());
    return cells;
  });
}

void fill_dominators(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"retained_bytes", "retained", Unit::bytes},
                   {"share", "share", Unit::share},
                   {"retained_objects", "objects", Unit::count},
                   {"address", "address"},
                   {"class", "class", Unit::name}};
  std::vector<ObjectId> children;
  if (input.dump.tree.is_reachable(input.object) || input.object == graph.root())
    input.dump.tree.for_each_child(graph, input.object, [&](ObjectId child) { children.push_back(child); });
  input.order_by_size(children);
  HashMap<ObjectId, uint32_t> counts;
  for (const DominatedJoin& join : input.dump.tree.joins_below(graph.root()))
    counts[join.object] = join.retained_objects;
  input.query.choice.fill(table, children, [&](ObjectId child) -> std::vector<Cell> {
    const Cell objects = input.object == graph.root() ? count_cell(counts[child]) : Cell();
    return {input.retained(child), input.dump.share_of(input.dump.tree.retained_bytes(child)), objects,
            address_text(graph, child), describe_object(graph, child)};
  });
}

void fill_loaders(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"classes", "classes", Unit::count},
                   {"instances", "instances", Unit::count},
                   {"retained_bytes", "which retain", Unit::bytes},
                   {"address", "address"},
                   {"class", "loader", Unit::name, true},
                   {"pin", "pinned by", Unit::name}};
  struct Loaded {
    uint32_t group = 0;
    size_t classes = 0;
    uint64_t instances = 0;
  };
  Groups<ObjectId, Loaded> loaders;
  std::vector<uint32_t> groups;
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    Loaded& loaded = loaders[graph.types[type].loader];
    loaded = {loaded.group == 0 ? static_cast<uint32_t>(loaders.size()) : loaded.group,
              loaded.classes + (graph.layouts[type].class_object != no_object && type != class_type ? 1 : 0),
              loaded.instances + input.dump.tree.census()[type].instances};
    // Class objects and loaders retain what others have loaded.
    groups.push_back(type == class_type || graph.extends(type, "java.lang.ClassLoader") ? 0 : loaded.group);
  }
  const std::vector<uint64_t> retained =
      input.query.has_class_totals ? retained_by_group(graph, input.dump.tree, groups) : std::vector<uint64_t>();
  HashMap<ObjectId, std::string> pins;
  for (const PinnedLoaders& pinned : input.facts->pinned_loaders) {
    for (const ObjectId loader : pinned.loaders) pins[loader] = pinned.pin.name;
  }
  std::vector rows(loaders.begin(), loaders.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.classes; });
  input.query.choice.fill(table, rows, [&](const auto& row) -> std::vector<Cell> {
    const auto& [loader, loaded] = row;
    return {count_cell(loaded.classes),
            count_cell(loaded.instances),
            loaded.group < retained.size() ? count_cell(retained[loaded.group]) : Cell(),
            loader != no_object ? Cell(address_text(graph, loader)) : Cell(),
            loader != no_object ? describe_object(graph, loader) : "(boot)",
            pins.contains(loader) ? Cell(pins[loader]) : Cell()};
  });
}

// Each frame that has a local of some size, with the largest.
std::vector<std::string> frames_with_locals(const HeapDump& dump, size_t thread_index) {
  std::vector<std::string> lines;
  const auto& frames = dump.threads.threads[thread_index].frames();
  for (size_t depth = 0; depth < frames.size(); ++depth) {
    ObjectId largest = no_object;
    for (const Local& local : dump.locals[thread_index]) {
      if (local.depth == depth && dump.tree.retained_bytes(local.object) > dump.tree.retained_bytes(largest))
        largest = local.object;
    }
    constexpr uint64_t notable_bytes = 10'000;
    const bool is_notable = dump.tree.retained_bytes(largest) >= notable_bytes;
    if (depth == 0 || is_notable) lines.push_back("at " + frames[depth]->short_text());
    if (is_notable)
      lines.back() +=
          fmt::format(" holds {} {}, {}", describe_object(dump.graph, largest), address_text(dump.graph, largest),
                      format_cell(count_cell(dump.tree.retained_bytes(largest)), Unit::bytes));
  }
  return lines;
}

void fill_heap_threads(Table& table, const HeapInput& input) {
  table.columns = {{"retained_bytes", "retained", Unit::bytes},
                   {"address", "address"},
                   {"name", "thread", Unit::name},
                   {"frames", "", Unit::lines}};
  std::vector<ObjectId> threads = input.dump.thread_objects;
  HashMap<ObjectId, size_t> indexes;
  for (const ObjectId thread : threads) indexes.emplace(thread, indexes.size());
  input.order_by_size(threads);
  input.query.choice.fill(table, threads, [&](ObjectId thread) -> std::vector<Cell> {
    return {input.retained(thread), address_text(input.dump.graph, thread),
            input.dump.threads.threads[indexes[thread]].name.str(), frames_with_locals(input.dump, indexes[thread])};
  });
}

void fill_finalizer_queue(Table& table, const HeapInput& input) {
  table.columns = {{"instances", "waiting", Unit::count},
                   {"retained_bytes", "retained", Unit::bytes},
                   {"class", "class", Unit::name, true}};
  input.query.choice.fill(table, input.facts->finalizer_queue, [&](const ElementCount& row) -> std::vector<Cell> {
    return {count_cell(row.count), count_cell(row.bytes), std::string(input.facts->class_name(row))};
  });
}

void fill_waste(Table& table, const HeapInput& input) {
  table.columns = {{"bytes", "size", Unit::bytes},
                   {"objects", "objects", Unit::count},
                   {"kind", "kind", Unit::words, true},
                   {"note", "note"}};
  input.query.choice.fill(table, input.query.has_exact_waste ? waste_in(input.dump, true) : input.facts->waste,
                          [](const Waste& waste) -> std::vector<Cell> {
                            return {count_cell(waste.bytes), count_cell(waste.objects), std::string(waste.kind),
                                    waste.is_estimate  ? Cell("at least about this; --waste counts them")
                                    : waste.is_on_heap ? Cell()
                                                       : Cell("outside the heap")};
                          });
}

constexpr auto whole_heap_kinds = std::to_array<TableKind<HeapInput>>({
    {"summary", "Heap dump", fill_heap_summary},
    {"holders", "Where memory accumulates", fill_holders},
    {"histogram", "Classes", fill_histogram},
    {"dominators", "Dominators", fill_dominators},
    {"loaders", "Class loaders", fill_loaders},
    {"threads", "Threads", fill_heap_threads},
    {"finalizers", "Waiting for finalization", fill_finalizer_queue},
    {"waste", "Waste", fill_waste},
});

constexpr auto one_object_kinds = std::to_array<TableKind<HeapInput>>({
    {"object", "Object", fill_object},
    {"fields", "Fields", fill_fields},
    {"elements", "First elements", fill_elements},
    {"retained", "What it alone keeps alive", fill_dominators},
    {"referrers", "Referrers", fill_referrers},
    {"path", "Shortest path from a GC root", fill_path},
});

}  // namespace

std::vector<std::string> heap_table_keys() {
  std::vector<std::string> keys = keys_of(whole_heap_kinds);
  std::ranges::move(keys_of(one_object_kinds), std::back_inserter(keys));
  return keys;
}

void check_query(const HeapQuery& query) {
  if (const RE2 pattern(query.class_pattern, RE2::Quiet); !pattern.ok())
    throw UsageError("--class: " + pattern.error());
  const std::vector<std::string> keys = query.object.empty() ? keys_of(whole_heap_kinds) : keys_of(one_object_kinds);
  for (const std::string& key : query.choice.keys) {
    if (std::ranges::count(keys, key) == 0)
      throw UsageError(
          fmt::format("the table `{}` is shown only {} --object", key, query.object.empty() ? "with" : "without"));
  }
}

std::vector<Table> heap_tables(const Facts& facts, const HeapQuery& query) {
  const HeapFacts* heap = facts.memory().last_heap_dump();
  if (heap == nullptr) return {};
  const HeapDump& dump = *heap->dump;
  if (query.object.empty())
    return make_tables("heap", whole_heap_kinds, HeapInput{dump, query, heap, dump.graph.root()}, query.choice);
  return make_tables("heap", one_object_kinds, HeapInput{dump, query, heap, object_named(dump, query.object)},
                     query.choice);
}

std::vector<Table> heap_summary_lists(const HeapDump& dump) {
  std::vector<Table> lists{{.key = "top_dominators"}, {.key = "histogram"}};
  fill_dominators(lists[0], {dump, {.choice = {.most_rows = 50}}, nullptr, dump.graph.root()});
  fill_histogram(lists[1], {dump, {.has_class_totals = false, .choice = {.most_rows = 100}}});
  return lists;
}

}  // namespace culprit
