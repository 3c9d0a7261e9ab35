#include "analysis/go/go_frames.h"

#include "base/scan.h"

namespace culprit {
namespace {

constexpr KnownLibrary standard_go_library{"", "Go"};
constexpr KnownLibrary unknown_go_module{"", "a dependency"};

struct GoKnowledge {
  GoKnowledge() {
    for (const std::string_view root : split_words(standard_go_roots())) roots.emplace(root, true);
    for (const KnownLibrary& library : known_go_libraries()) libraries.emplace(library.package, &library);
    for (const KnownFrame& row : known_go_frames()) {
      for (const std::string_view member : split_words(row.members)) members[member].push_back(&row);
    }
  }

  TextMap<bool> roots;
  TextMap<const KnownLibrary*> libraries;
  TextMap<std::vector<const KnownFrame*>> members;
};

const GoKnowledge& go_knowledge() {
  static const GoKnowledge index;
  return index;
}

// Without the folder of a vendored copy, and without `/v5`.
std::string plain_import_path(std::string_view path) {
  if (const size_t vendored = path.rfind("vendor/"); vendored != std::string_view::npos)
    path.remove_prefix(vendored + std::string_view("vendor/").size());
  std::string plain;
  while (!path.empty()) {
    const std::string_view element = take_field(path, '/');
    if (!element.starts_with('v') || !whole_integer(element.substr(1)))
      plain.append(plain.empty() ? "" : "/").append(element);
  }
  return plain;
}

const KnownLibrary* go_library_of(std::string_view path) {
  for (;; path = before_last(path, '/')) {
    if (const auto* library = find_in(go_knowledge().libraries, path)) return *library;
    if (!contains(path, "/")) return nullptr;
  }
}

const KnownFrame* go_row_for(std::string_view member, std::string_view path) {
  const auto* rows = find_in(go_knowledge().members, member);
  if (rows == nullptr) return nullptr;
  const auto found = std::ranges::find_if(*rows, [&](const KnownFrame* row) {
    std::string_view rest = path;
    return drop_suffix(rest, row->package) && (rest.empty() || rest.ends_with('/'));
  });
  return found == rows->end() ? nullptr : *found;
}

// `(*Queue).Get` for `(*Queue[...]).Get.func1`.
std::string plain_member(std::string_view name) {
  std::string member(before(name, ".func"));
  if (const size_t types = member.find("[...]"); types != std::string::npos) member.erase(types, 5);
  return member;
}

}  // namespace

FrameFacts look_up_go(const Frame& frame) {
  const std::string_view package = frame.go_package();
  const std::string path = plain_import_path(package);
  const std::string_view file = frame.file.view();
  FrameFacts facts{.library = go_library_of(path)};
  facts.is_standard_go = package.starts_with("vendor/") || package == frame.function.view() ||
                         go_knowledge().roots.contains(before(package, "/"));
  facts.is_glue = file.ends_with("_cgo_gotypes.go") || file.ends_with(".pb.go") || file.ends_with("_testmain.go");
  if (facts.library == nullptr && facts.is_standard_go) facts.library = &standard_go_library;
  // The module cache has the version in its folder's name.
  if (facts.library == nullptr && package != "main" && contains_any(file, {"@v", "/vendor/"}))
    facts.library = &unknown_go_module;
  facts.is_unknown_module = facts.library == &unknown_go_module;
  if (facts.library != nullptr) facts.marks = facts.library->marks;

  const std::string member =
      plain_member(frame.function.view().substr(std::min(package.size() + 1, frame.function.view().size())));
  const KnownFrame* row = go_row_for(member, path);
  if (row == nullptr) row = go_row_for(std::string(before(member, ".")) + ".*", path);
  if (row != nullptr) {
    facts.doing = row->doing;
    facts.marks = facts.marks | row->marks;
  }
  return facts;
}

}  // namespace culprit
