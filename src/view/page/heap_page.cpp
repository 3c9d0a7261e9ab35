#include "base/wording.h"
#include "diagnosis/heap_phrases.h"
#include "view/heap_tables.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

constexpr size_t histogram_rows = 1000;
constexpr size_t deepest_tile = 8;
constexpr uint64_t smallest_tile_share = 500;

HeapNode sized_node(const HeapDump& dump, std::string name, std::string detail, uint64_t bytes) {
  return {.name = std::move(name), .detail = std::move(detail), .bytes = bytes, .share = dump.share_of(bytes)};
}

// Many small objects of one class, with an even sample of them.
struct Crowd {
  TypeCensus census;
  std::vector<ObjectId> sample;
  uint64_t stride = 1;

  void add(ObjectId object, uint64_t bytes) {
    constexpr size_t largest_sample = 1024;
    if (sample.size() == largest_sample) {
      for (size_t index = 0; index < largest_sample / 2; ++index) sample[index] = sample[2 * index];
      sample.resize(largest_sample / 2);
      stride *= 2;
    }
    if ((census.instances & (stride - 1)) == 0) sample.push_back(object);
    census.add({1, bytes});
  }
};

// Fills a tile with what its objects keep alive. Where they are a sample, the figures are scaled up to the tile.
void add_tiles(const HeapDump& dump, std::span<const ObjectId> objects, size_t depth, HeapNode& node) {
  const HeapGraph& graph = dump.graph;
  const uint64_t smallest = dump.live_bytes() / smallest_tile_share;
  std::vector<ObjectId> large;
  Groups<TypeId, Crowd> crowds;
  uint64_t seen_bytes = 0;
  for (const ObjectId object : objects) {
    seen_bytes += object == graph.root() ? node.bytes : dump.tree.retained_bytes(object);

    dump.tree.for_each_child(graph, object, [&](ObjectId child) {
      const uint64_t bytes = dump.tree.retained_bytes(child);
      bytes > smallest ? large.push_back(child) : crowds[graph.object_types[child]].add(child, bytes);
    });
  }
  const auto add_tile = [&](HeapNode tile, std::span<const ObjectId> inner) {
    // A linked list would only repeat itself.
    const bool is_next_in_chain =
        graph.object_types[inner.front()] == graph.object_types[objects.front()] && 10 * tile.bytes > 9 * node.bytes;
    if (depth < deepest_tile && !is_next_in_chain) add_tiles(dump, inner, depth + 1, tile);
    node.children.push_back(std::move(tile));
  };

  for (const ObjectId child : large) add_tile(heap_node_of(dump, objects.front(), child), {&child, 1});
  const double scale = static_cast<double>(node.bytes) / static_cast<double>(std::max<uint64_t>(seen_bytes, 1));
  const auto scaled = [&](uint64_t figure) { return static_cast<uint64_t>(scale * static_cast<double>(figure)); };
  for (const auto& [type, crowd] : crowds) {
    if (scaled(crowd.census.bytes) <= smallest) continue;
    add_tile(sized_node(dump, type == class_type ? "classes" : graph.types[type].name.str(),
                        (seen_bytes == node.bytes ? "" : "about ") + counted(scaled(crowd.census.instances), "object"),
                        scaled(crowd.census.bytes)),
             crowd.sample);
  }
  std::ranges::stable_sort(node.children, std::greater(), &HeapNode::bytes);
}

void add_growth(Table& histogram, const HeapDump& first) {
  TextMap<TypeCensus> before;
  for (TypeId type = 0; type < first.graph.types.size(); ++type)
    before[first.graph.types[type].name.view()].add(first.tree.census()[type]);
  histogram.columns.insert(histogram.columns.end() - 1,
                           {{"more_instances", "more instances", Unit::change}, {"more_bytes", "growth", Unit::bytes}});
  for (std::vector<Cell>& row : histogram.rows) {
    const TypeCensus* known = find_in(before, std::get<std::string>(row.back()));
    const TypeCensus then = known != nullptr ? *known : TypeCensus{};
    row.insert(row.end() - 1, {std::get<int64_t>(row[0]) - static_cast<int64_t>(then.instances),
                               static_cast<double>(std::get<int64_t>(row[1])) - static_cast<double>(then.bytes)});
  }
}

}  // namespace

HeapNode heap_node_of(const HeapDump& dump, ObjectId dominator, ObjectId object) {
  const HeapGraph& graph = dump.graph;
  // A dominator need not refer to the object itself, and the root's and an array's references have no names.
  const bool has_names = dominator != graph.root() && graph.layout_of(dominator).shape != Shape::object_array;
  const bool is_direct = has_names && std::ranges::count(graph.references(dominator), object) > 0;
  const auto thread = dump.thread_index(object);
  HeapNode node = sized_node(dump, describe_object(graph, object),
                             thread      ? thread_label(dump.threads.threads[*thread])
                             : is_direct ? link_between(dump, dominator, object).name
                                         : "",
                             dump.tree.retained_bytes(object));
  node.address = address_text(graph, object);
  node.has_children = node.bytes > graph.shallow_bytes(object);
  return node;
}

std::optional<HeapPage> heap_page_of(const Facts& facts) {
  const HeapFacts* heap = facts.memory().last_heap_dump();
  if (heap == nullptr) return std::nullopt;
  const HeapDump& dump = *heap->dump;
  HeapPage page{sized_node(dump, "heap", counted(dump.tree.reachable_objects(), "object"), dump.live_bytes())};
  add_tiles(dump, std::array{dump.graph.root()}, 0, page.treemap);
  for (const Hoard& hoard : heap->hoards) {
    HeapPage::Suspect& suspect = page.suspects.emplace_back(
        HeapPage::Suspect{describe_hoard(hoard, *heap), hoard.bytes, dump.share_of(hoard.bytes)});
    for (const Link& link : hoard.path) {
      if (link.object == no_object) continue;
      HeapNode& step = suspect.steps.emplace_back(heap_node_of(dump, dump.graph.root(), link.object));
      step.detail = link.name + (link.repeats > 1 ? ", " + counted(link.repeats, "time") : "");
    }
  }
  page.tables = heap_tables(facts, {.has_class_totals = false, .choice = {{"summary", "histogram"}, histogram_rows}});
  if (facts.memory().heap_dumps.size() > 1) add_growth(page.tables.back(), *facts.memory().heap_dumps.front().dump);
  const HeapQuery rest{.has_class_totals = false,
                       .choice = {{"loaders", "threads", "virtual", "finalizers", "waste"}, page_rows}};
  std::ranges::move(heap_tables(facts, rest), std::back_inserter(page.tables));
  return page;
}

}  // namespace culprit
