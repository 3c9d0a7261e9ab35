#include "view/page/heap_browser.h"

#include <re2/re2.h>

#include "base/failure.h"
#include "base/parallel.h"
#include "base/scan.h"
#include "base/wording.h"
#include "view/object_tables.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

const HeapDump& heap_dump_of(const Facts& facts) {
  const HeapFacts* heap = facts.memory().last_heap_dump();
  if (heap == nullptr) throw UsageError("this process has no heap dump");
  return *heap->dump;
}

HeapQuery page_query(std::string object, std::vector<std::string> keys, size_t offset) {
  return {.object = std::move(object), .choice = {std::move(keys), offset + page_rows}};
}

void drop_first_rows(Table& table, size_t count) {
  table.rows.erase(table.rows.begin(),
                   table.rows.begin() + static_cast<std::ptrdiff_t>(std::min(count, table.rows.size())));
}

// Keeps only the page of the largest that starts at the offset.
void keep_page(std::vector<ObjectId>& objects, const HeapDump& dump, size_t offset) {
  HeapInput{dump, page_query("", {}, offset)}.order_by_size(objects);
  objects.resize(std::min(objects.size(), offset + page_rows));
  objects.erase(objects.begin(), objects.begin() + static_cast<std::ptrdiff_t>(std::min(offset, objects.size())));
}

}  // namespace

HeapBrowser::HeapBrowser(const Facts& facts) : facts_(facts), dump_(heap_dump_of(facts)) {}

std::pair<std::vector<HeapNode>, size_t> HeapBrowser::children(const std::string& object, size_t offset) const {
  const ObjectId parent = object.empty() ? dump_.graph.root() : object_named(dump_, object);
  std::vector<ObjectId> found;
  if (dump_.tree.is_reachable(parent))
    dump_.tree.for_each_child(dump_.graph, parent, [&](ObjectId child) { found.push_back(child); });
  const size_t total = found.size();
  keep_page(found, dump_, offset);
  std::vector<HeapNode> nodes;
  nodes.reserve(found.size());
  for (const ObjectId child : found) nodes.push_back(heap_node_of(dump_, parent, child));
  return {std::move(nodes), total};
}

std::vector<Table> HeapBrowser::object(const std::string& object, size_t offset) const {
  HeapQuery query = page_query(object, {"object", "fields", "elements"}, offset);
  // One more shows whether there is a next page.
  ++query.choice.most_rows;
  object_named(dump_, object);
  std::vector<Table> tables = heap_tables(facts_, query);
  Table& elements = tables.back();
  elements.title = "Elements";
  drop_first_rows(elements, offset);
  elements.omitted_rows = elements.rows.size() > page_rows ? 1 : 0;
  elements.rows.resize(std::min(elements.rows.size(), page_rows));
  return tables;
}

std::vector<Table> HeapBrowser::instances(const std::string& class_name, size_t offset) const {
  const HeapGraph& graph = dump_.graph;
  std::vector<uint8_t> is_meant;
  for (const HeapType& type : graph.types) is_meant.push_back(type.name.view() == class_name ? 1 : 0);
  std::vector<ObjectId> found;
  const TypeId* types = graph.object_types.data();
  for (ObjectId object = 1, end = graph.root(); object < end; ++object) {
    if (is_meant[types[object]] != 0 && dump_.tree.is_reachable(object)) found.push_back(object);
  }
  const size_t total = found.size();
  keep_page(found, dump_, offset);
  Table table = table_of_objects(dump_, found);
  table.title = "Instances";
  table.omitted_rows = total - std::min(total, offset + found.size());
  return {table};
}

std::vector<Table> HeapBrowser::strings(const std::string& text, Progress& progress) {
  if (text.empty()) throw UsageError("give some text to look for");
  const Index& known = index(progress);
  std::vector<ObjectId> found;
  // A few more than a page, since some may have matched by chance.
  for (const ObjectId array : known.strings.value().arrays_holding(text, page_rows + page_rows / 4)) {
    std::ranges::copy_if(known.referrers.value().of(array), std::back_inserter(found), [&](ObjectId referrer) {
      return found.size() < 2 * page_rows && dump_.graph.type_of(referrer).name.view() == "java.lang.String";
    });
  }
  const ObjectContents contents = dump_.read(found);
  std::erase_if(found, [&](ObjectId string) { return !contains(contents.text(string).value_or(""), text); });
  const bool has_more = found.size() > page_rows;
  found.resize(std::min(found.size(), page_rows));
  Table table = table_of_objects(dump_, found);
  table.title = has_more ? "The first strings that hold it" : "Strings that hold it";
  return {table};
}

HeapBrowser::Index& HeapBrowser::index(Progress& progress) {
  if (index_ != nullptr) return *index_;
  progress.begin("Indexing referrers, paths and strings, once");
  auto made = std::make_unique<Index>();
  const auto search_all = [&](std::optional<RootPaths>& paths, RootPaths::Through through) {
    paths.emplace(dump_.graph, through).reaches(no_object);
  };
  const std::array<std::function<void()>, 5> parts{
      [&] { made->strings.emplace(dump_); }, [&] { made->referrers.emplace(dump_.graph, dump_.tree); },
      [&] { search_all(made->strong_paths, RootPaths::Through::strong_references); },
      [&] {
        made->classes = heap_tables(facts_, {.choice = {{"histogram"}, 0}}).front();
      },
      [&] { search_all(made->all_paths, RootPaths::Through::all_references); }};
  std::atomic<size_t> done = 0;
  parallel_for(parts.size(), 0, [&](size_t part) {
    parts.at(part)();
    progress.share = static_cast<double>(++done) / parts.size();
  });
  return *(index_ = std::move(made));
}

std::vector<Table> HeapBrowser::referrers(const std::string& object, size_t offset, Progress& progress) {
  object_named(dump_, object);
  HeapQuery query = page_query(object, {"referrers"}, offset);
  query.referrers = &index(progress).referrers.value();
  std::vector<Table> tables = heap_tables(facts_, query);
  drop_first_rows(tables.front(), offset);
  return tables;
}

std::vector<Table> HeapBrowser::path(const std::string& object, bool follows_weak, Progress& progress) {
  object_named(dump_, object);
  HeapQuery query = page_query(object, {"path"}, 0);
  query.paths = &(follows_weak ? index(progress).all_paths : index(progress).strong_paths).value();
  return heap_tables(facts_, query);
}

std::vector<Table> HeapBrowser::classes(const std::string& pattern, Progress& progress) {
  const RE2 wanted("(?i)" + pattern, RE2::Quiet);
  if (!wanted.ok()) throw UsageError(code(pattern) + " is not a regular expression");
  const Table& all = index(progress).classes;
  Table table{all.section, all.key, all.title, all.columns};
  for (const std::vector<Cell>& row : all.rows) {
    if (!RE2::PartialMatch(std::get<std::string>(row.back()), wanted)) continue;
    table.rows.size() < page_rows ? table.rows.push_back(row) : void(++table.omitted_rows);
  }
  return {table};
}

}  // namespace culprit
