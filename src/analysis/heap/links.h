// References as a person would name them.
#pragma once

#include <string>
#include <vector>

#include "heap/heap_dump.h"
#include "heap/root_paths.h"

namespace culprit {

enum class LinkKind : uint8_t { root, static_field, field, local, other };

// A step along a path, to `object`.
struct Link {
  ObjectId object = no_object;
  LinkKind kind = LinkKind::other;
  std::string name;  // `Baskets.OPEN`
  Symbol owner;      // the class that declares the field
  size_t repeats = 1;
  const Thread* thread = nullptr;  // that is the root, or has the local
  const Frame* frame = nullptr;    // that has the local

  [[nodiscard]] bool is_field() const { return kind == LinkKind::static_field || kind == LinkKind::field; }
  // Whether it is a field or a local, and not the JDK's.
  [[nodiscard]] bool is_own() const;
  // With the owner's package, and without the thread of a local.
  [[nodiscard]] std::string full_name() const;
};

Link link_between(const HeapDump& dump, ObjectId from, ObjectId to);

// A run of objects of one class is one step, and a very long path loses its middle.
std::vector<Link> links_of(const HeapDump& dump, const std::vector<ObjectId>& path);

// The steps from the last static field or thread on, without those inside collections.
std::vector<Link> essential_links(const HeapDump& dump, std::vector<Link> links);
// `Baskets.OPEN -> HashMap -> Basket`
std::string path_text(const HeapDump& dump, const std::vector<Link>& links);
// The same for a narrow column: it leaves out steps in the middle.
std::string brief_path_text(const HeapDump& dump, const std::vector<Link>& links);

// The field of the `ThreadLocal`, if the path leads from a thread into its value and through no static field after
// that.
std::optional<Link> thread_local_on(const HeapDump& dump, const std::vector<Link>& links, RootPaths& paths);
inline constexpr std::string_view thread_local_entry = "java.lang.ThreadLocal$ThreadLocalMap$Entry";

// Whether the type is a collection or a part of one, which holds what others have put there.
bool is_container(const HeapGraph& graph, TypeId type);

// The object's class, or `class NAME` for a class object.
std::string describe_object(const HeapGraph& graph, ObjectId object);
// Most virtual threads have no name, and get their id: `#31`.
std::string thread_label(const Thread& thread);
std::string address_text(const HeapGraph& graph, ObjectId object);

}  // namespace culprit
