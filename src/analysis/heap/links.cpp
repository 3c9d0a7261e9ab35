#include "analysis/heap/links.h"

#include <fmt/core.h>

#include "analysis/memory_facts.h"
#include "base/scan.h"
#include "base/wording.h"

namespace culprit {
namespace {

constexpr auto container_prefixes = std::to_array<std::string_view>(
    {"java.util.concurrent.", "java.lang.ThreadLocal$ThreadLocalMap", "java.lang.ref.",
     "java.lang.AbstractStringBuilder", "java.io.ByteArrayOutputStream", "com.google.common.cache.",
     "com.google.common.collect.", "com.github.benmanes.caffeine.", "org.apache.commons.collections",
     "org.eclipse.collections.", "it.unimi.dsi.fastutil.", "gnu.trove.", "com.carrotsearch.hppc.", "org.jctools.",
     "scala.collection.", "kotlin.collections.", "clojure.lang.Persistent",
     "org.springframework.util.ConcurrentReferenceHashMap"});

Link field_link(ObjectId to, LinkKind kind, const HeapType& owner, const Field& field) {
  return {to, kind, fmt::format("{}.{}", simple_class_name(owner.name.view()), field.name.view()), owner.name};
}

// An object is handed down the stack, so it belongs to the application's outermost frame that has it.
Link local_link(const HeapDump& dump, ThreadIndex index, ObjectId to) {
  const Thread& thread = dump.threads.threads[index];
  const Frame* frame = nullptr;
  for (const Local& local : dump.locals[index]) {
    const Frame* outer =
        local.object == to && local.depth < thread.frames().size() ? thread.frames()[local.depth] : nullptr;
    if (outer != nullptr && (frame == nullptr || !is_jdk_class(outer->class_name()))) frame = outer;
  }
  Link link{.object = to, .kind = LinkKind::local, .thread = &thread, .frame = frame};
  link.name = fmt::format("{} in {}", link.full_name(), thread_label(thread));
  return link;
}

Link root_link(const HeapDump& dump, ObjectId to) {
  if (const auto index = dump.thread_index(to)) {
    const Thread& thread = dump.threads.threads[*index];
    return {.object = to, .kind = LinkKind::root, .name = "thread " + thread_label(thread), .thread = &thread};
  }
  if (std::ranges::binary_search(dump.native_roots, to)) return {to, LinkKind::root, "a JNI global reference"};
  return {to, LinkKind::root,
          dump.is_whole || dump.graph.object_types[to] == class_type ? "a GC root" : "what the dump lacks"};
}

bool starts_path(const Link& link) {
  return link.kind == LinkKind::root || link.kind == LinkKind::local ||
         (link.kind == LinkKind::static_field && !contains(link.name, ".<"));
}

std::vector<std::string> path_steps(const HeapDump& dump, const std::vector<Link>& links) {
  std::vector<std::string> steps;
  for (const Link& link : links) {
    if (steps.empty() || link.kind != LinkKind::other) steps.push_back(link.name);
    const bool is_obvious = link.owner.view() == "java.lang.Thread";
    if (&link == &links.back() || (is_container(dump.graph, dump.graph.object_types[link.object]) && !is_obvious))
      steps.emplace_back(simple_class_name(describe_object(dump.graph, link.object)));
  }
  return steps;
}

}  // namespace

bool Link::is_own() const {
  return frame != nullptr ? !is_jdk_class(frame->class_name()) : is_field() && !is_jdk_class(owner.view());
}

std::string Link::full_name() const {
  if (kind == LinkKind::local)
    return fmt::format("a local of {}", frame != nullptr ? frame->short_name() : "native code");
  return is_field() ? fmt::format("{}.{}", owner.view(), after_last(name, '.')) : name;
}

Link link_between(const HeapDump& dump, ObjectId from, ObjectId to) {
  const HeapGraph& graph = dump.graph;
  if (from == graph.root()) return root_link(dump, to);
  if (const HeapType* shown = graph.class_shown_by(from)) {
    for (const Field& field : shown->statics) {
      if (field.kind == ValueKind::reference && field.value == to)
        return field_link(to, LinkKind::static_field, *shown, field);
    }
    return {to, LinkKind::other, shown->loader == to ? "its loader" : "its superclass"};
  }
  const TypeLayout& layout = graph.layout_of(from);
  const std::span<const ObjectId> targets = graph.references(from);
  const auto slot = static_cast<size_t>(std::ranges::find(targets, to) - targets.begin());
  if (slot == targets.size()) return {to, LinkKind::other, "its class"};
  for (const PlacedField& placed :
       slot < layout.slots ? graph.fields_of(graph.object_types[from]) : std::vector<PlacedField>()) {
    if (placed.field->kind == ValueKind::reference && placed.slot == slot)
      return field_link(to, LinkKind::field, *placed.declarer, *placed.field);
  }
  const auto thread = dump.thread_index(from);
  return thread ? local_link(dump, *thread, to) : Link{to, LinkKind::other, "an element"};
}

std::vector<Link> links_of(const HeapDump& dump, const std::vector<ObjectId>& path) {
  const auto type_at = [&](size_t index) { return dump.graph.object_types[path[index]]; };
  const auto goes_on = [&](size_t index) {
    return index >= 2 && type_at(index) == type_at(index - 1) && type_at(index) == type_at(index - 2) &&
           type_at(index) != class_type;
  };
  std::vector<size_t> starts;
  for (size_t index = 0; index < path.size(); ++index) {
    if (!goes_on(index)) starts.push_back(index);
  }
  constexpr std::ptrdiff_t kept_at_each_end = 20;
  const bool is_too_long = std::ssize(starts) > 2 * kept_at_each_end + 1;
  if (is_too_long) starts.erase(starts.begin() + kept_at_each_end + 1, starts.end() - kept_at_each_end);
  starts.push_back(path.size());
  std::vector<Link> links;
  for (size_t run = 0; run + 1 < starts.size(); ++run) {
    Link& link =
        links.emplace_back(link_between(dump, run == 0 ? dump.graph.root() : path[starts[run] - 1], path[starts[run]]));
    link.object = path[starts[run + 1] - 1];
    link.repeats = starts[run + 1] - starts[run];
    if (is_too_long && run == kept_at_each_end) link.name += " and others";
  }
  return links;
}

std::vector<Link> essential_links(const HeapDump& dump, std::vector<Link> links) {
  const auto start = std::find_if(links.rbegin(), links.rend(), starts_path);
  if (start != links.rend()) links.erase(links.begin(), start.base() - 1);
  std::vector<Link> kept;
  for (size_t index = 0; index < links.size(); ++index) {
    const auto is_inside = [&](size_t at) {
      return is_container(dump.graph, dump.graph.object_types[links[at].object]);
    };
    if (index == 0 || !is_inside(index) || !is_inside(index - 1)) kept.push_back(links[index]);
    if (index > 0 && !is_inside(index) && is_inside(index - 1))
      kept.back() = {links[index].object, LinkKind::other, "an element"};
  }
  return kept;
}

std::string path_text(const HeapDump& dump, const std::vector<Link>& links) {
  return joined(path_steps(dump, links), " -> ");
}

std::string brief_path_text(const HeapDump& dump, const std::vector<Link>& links) {
  constexpr size_t longest_path = 88;
  std::vector<std::string> steps = path_steps(dump, links);
  const auto is_too_long = [&] { return joined(steps, " -> ").size() > longest_path; };
  // The JDK's class at the end says less than the field before it.
  if (steps.size() > 2 && is_too_long() && is_jdk_class(dump.graph.type_of(links.back().object).name.view()))
    steps.pop_back();
  while (steps.size() > 3 && is_too_long()) {
    steps.erase(steps.begin() + 1);
    steps[1] = "...";
  }
  return joined(steps, " -> ");
}

std::optional<Link> thread_local_on(const HeapDump& dump, const std::vector<Link>& links, RootPaths& paths) {
  const auto entry = std::find_if(links.rbegin(), links.rend(), [&](const Link& link) {
    return starts_path(link) || dump.graph.type_of(link.object).name.view() == thread_local_entry;
  });
  if (entry == links.rend() || starts_path(*entry)) return std::nullopt;
  const ObjectId key = dump.graph.follow(entry->object, "referent");
  if (key == no_object || !paths.reaches(key)) return std::nullopt;
  const Link field = links_of(dump, paths.path_to(key)).back();
  return field.is_field() ? std::optional(field) : std::nullopt;
}

bool is_container(const HeapGraph& graph, TypeId type) {
  if (graph.layouts[type].shape != Shape::instance) return graph.layouts[type].shape == Shape::object_array;
  for (; graph.layouts[type].slots > 0; type = graph.types[type].super) {
    const std::string_view name = graph.types[type].name.view();
    if (is_one_of(name, {"java.util.Date", "java.util.TimerTask", "java.util.EventObject", "java.util.Locale",
                         "java.util.concurrent.ForkJoinPool"}) ||
        name.ends_with("ThreadPoolExecutor") || name.ends_with("ThreadPoolExecutor$Worker") ||
        name.ends_with("ExecutorService"))
      return false;
    if (before_last(name, '.') == "java.util" ||
        std::ranges::any_of(container_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }))
      return true;
  }
  return false;
}

std::string describe_object(const HeapGraph& graph, ObjectId object) {
  const HeapType* shown = graph.class_shown_by(object);
  return shown != nullptr ? "class " + shown->name.str() : graph.type_of(object).name.str();
}

std::string thread_label(const Thread& thread) {
  return thread.name.empty() ? fmt::format("#{}", thread.id.value_or(0)) : thread.name.str();
}

std::string address_text(const HeapGraph& graph, ObjectId object) {
  return fmt::format("{:#x}", graph.addresses->address_of(object));
}

}  // namespace culprit
