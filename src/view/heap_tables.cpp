#include "view/heap_tables.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "analysis/heap/virtual_threads.h"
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
            hoard.is_unseen ? Cell() : Cell(input.dump.share_of(hoard.bytes)),
            hoard.holder.full_name(),
            hoard.holder.object != no_object ? Cell(address_text(input.dump.graph, hoard.holder.object)) : Cell(),
            hoard.elements ? count_cell(hoard.elements->count) : Cell(),
            hoard.elements ? Cell(std::string(input.facts->class_name(*hoard.elements))) : Cell(),
            std::vector{path_text(input.dump, hoard.path) + (hoard.is_weak     ? " (weakly)"
                                                             : hoard.is_unseen ? " (or garbage)"
                                                                               : "")}};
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
    census.add(input.dump.tree.census()[type]);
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

// Loaders of one class are one row, unless they are pinned in different ways.
void fill_loaders(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"loaders", "loaders", Unit::count},
                   {"classes", "classes", Unit::count},
                   {"instances", "instances", Unit::count},
                   {"retained_bytes", "retained", Unit::bytes},
                   {"address", "such as"},
                   {"class", "loader", Unit::name, true},
                   {"pin", "pinned by", Unit::name, true}};
  HashMap<ObjectId, std::string_view> pins;
  for (const PinnedLoaders& pinned : input.facts->pinned_loaders) {
    for (const ObjectId loader : pinned.loaders) pins[loader] = pinned.pin.name;
  }
  struct Loaded {
    uint32_t group = 0;
    ObjectId example = no_object;
    size_t loaders = 0;
    size_t classes = 0;
    uint64_t instances = 0;
  };
  Groups<std::pair<TypeId, std::string>, Loaded> kinds;
  std::vector<uint32_t> groups(graph.types.size());
  // A class object and a loader count for the loader that they belong to, and not for that of their own class.
  HashMap<ObjectId, uint32_t> exceptions;
  for (TypeId type = class_type + 1; type < graph.types.size(); ++type) {
    const ObjectId loader = graph.types[type].loader;
    if (loader != no_object && !input.dump.tree.is_reachable(loader)) continue;
    Loaded& loaded = kinds[{graph.object_types[loader], std::string(pins[loader])}];
    if (loaded.group == 0) loaded = {static_cast<uint32_t>(kinds.size()), loader};
    groups[type] = loaded.group;
    loaded.loaders += exceptions.emplace(loader, loaded.group).second ? 1 : 0;
    loaded.instances += input.dump.tree.census()[type].instances;
    if (const ObjectId class_object = graph.layouts[type].class_object)
      loaded.classes += exceptions.emplace(class_object, loaded.group).second ? 1 : 0;
  }
  const std::vector<uint64_t> retained = input.query.has_class_totals
                                             ? retained_by_group(graph, input.dump.tree, groups, exceptions)
                                             : std::vector<uint64_t>();
  std::vector rows(kinds.begin(), kinds.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.classes; });
  input.query.choice.fill(table, rows, [&](const auto& row) -> std::vector<Cell> {
    const auto& [kind, loaded] = row;
    const bool is_boot = loaded.example == no_object;
    return {count_cell(loaded.loaders),
            count_cell(loaded.classes),
            count_cell(loaded.instances),
            loaded.group < retained.size() ? count_cell(retained[loaded.group]) : Cell(),
            is_boot ? Cell() : Cell(address_text(graph, loaded.example)),
            is_boot ? "(boot)" : describe_object(graph, loaded.example),
            kind.second.empty() ? Cell() : Cell(kind.second)};
  });
}

// By frame, the largest local that nothing but the thread keeps alive. One that is handed down counts once.
HashMap<uint32_t, ObjectId> notable_locals(const HeapDump& dump, ThreadIndex index) {
  constexpr uint64_t notable_bytes = 10'000;
  HashSet<ObjectId> owned;
  dump.tree.for_each_child(dump.graph, dump.thread_objects[index], [&](ObjectId child) {
    if (dump.tree.retained_bytes(child) >= notable_bytes) owned.insert(child);
  });
  HashMap<uint32_t, ObjectId> largest;
  for (auto local = dump.locals[index].rbegin(); local != dump.locals[index].rend(); ++local) {
    if (owned.erase(local->object) > 0 &&
        dump.tree.retained_bytes(local->object) > dump.tree.retained_bytes(largest[local->depth]))
      largest[local->depth] = local->object;
  }
  return largest;
}

// The top frame, the application's innermost, and those with notable locals.
std::vector<std::string> frames_with_locals(const HeapDump& dump, ThreadIndex index) {
  std::vector<std::string> lines;
  const auto& frames = dump.threads.threads[index].frames();
  const auto own = std::ranges::find_if_not(frames, is_jdk_class, &Frame::class_name) - frames.begin();
  const HashMap<uint32_t, ObjectId> locals = notable_locals(dump, index);
  for (uint32_t depth = 0; depth < frames.size(); ++depth) {
    const ObjectId* local = find_in(locals, depth);
    if (depth == 0 || depth == own || local != nullptr) lines.push_back("at " + frames[depth]->short_text());
    if (local != nullptr)
      lines.back() +=
          fmt::format(" holds {} {}, {}", describe_object(dump.graph, *local), address_text(dump.graph, *local),
                      format_cell(count_cell(dump.tree.retained_bytes(*local)), Unit::bytes));
  }
  return lines;
}

void fill_heap_threads(Table& table, const HeapInput& input) {
  table.columns = {{"retained_bytes", "retained", Unit::bytes},
                   {"address", "address"},
                   {"name", "thread", Unit::name},
                   {"frames", "", Unit::lines}};
  std::vector<ObjectId> threads = input.dump.thread_objects;
  input.order_by_size(threads);
  input.query.choice.fill(table, threads, [&](ObjectId thread) -> std::vector<Cell> {
    const ThreadIndex index = input.dump.thread_indexes.at(thread);
    return {input.retained(thread), address_text(input.dump.graph, thread),
            thread_label(input.dump.threads.threads[index]), frames_with_locals(input.dump, index)};
  });
}

void fill_virtual_threads(Table& table, const HeapInput& input) {
  table.columns = {{"threads", "threads", Unit::count},
                   {"retained_bytes", "retained", Unit::bytes},
                   {"address", "such as"},
                   {"state", "state", Unit::name, true},
                   {"task", "task", Unit::name, true},
                   {"blocker", "parked on", Unit::name, true}};
  const auto name_cell = [](Symbol name) { return name.empty() ? Cell() : Cell(name.str()); };
  input.query.choice.fill(
      table, virtual_threads_in(input.dump), [&](const AlikeVirtualThreads& row) -> std::vector<Cell> {
        return {count_cell(row.count), count_cell(row.bytes), address_text(input.dump.graph, row.example),
                name_cell(row.state),  name_cell(row.task),   name_cell(row.blocker)};
      });
}

void fill_finalizer_queue(Table& table, const HeapInput& input) {
  table.columns = {{"instances", "waiting", Unit::count},
                   {"retained_bytes", "retained", Unit::bytes},
                   {"queue", "for", Unit::words, true},
                   {"class", "class", Unit::name, true}};
  std::vector<std::pair<ElementCount, std::string>> rows;
  for (const ElementCount& row : input.facts->finalizer_queue) rows.emplace_back(row, "the finalizer");
  for (const ElementCount& row : input.facts->cleaner_queues) rows.emplace_back(row, "a cleaner");
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first.bytes; });
  input.query.choice.fill(table, rows, [&](const auto& row) -> std::vector<Cell> {
    return {count_cell(row.first.count), count_cell(row.first.bytes), row.second,
            std::string(input.facts->class_name(row.first))};
  });
}

void fill_waste(Table& table, const HeapInput& input) {
  table.columns = {{"bytes", "size", Unit::bytes},
                   {"objects", "objects", Unit::count},
                   {"kind", "kind", Unit::words, true},
                   {"note", "note"}};
  input.query.choice.fill(table, input.query.has_exact_waste ? waste_in(input.dump, true) : input.facts->waste.all(),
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
    {"virtual", "Virtual threads", fill_virtual_threads},
    {"finalizers", "Waiting for finalization", fill_finalizer_queue},
    {"waste", "Waste", fill_waste},
});

constexpr auto one_object_kinds = std::to_array<TableKind<HeapInput>>({
    {"object", "Object", fill_object},
    {"fields", "Fields", fill_fields},
    {"elements", "First elements", fill_elements},
    {"retained", "What it alone keeps alive", fill_dominators},
    {"referrers", "Referrers", fill_referrers},
    {"path", "Path from a GC root", fill_path},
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
