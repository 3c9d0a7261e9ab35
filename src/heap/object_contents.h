// The values in objects, which stay in the file until someone asks.
#pragma once

#include <functional>
#include <string>

#include "heap/heap_graph.h"

namespace culprit {

class ContentSource {
 public:
  // Gets the first bytes of an instance's fields or an array's elements, big-endian.
  using Visit = std::function<void(ObjectId object, std::string_view bytes)>;

  virtual ~ContentSource() = default;
  // Visits at least these objects, which are in ascending order.
  virtual void visit(std::span<const ObjectId> objects, const Visit& visit) const = 0;
  // Visits the objects in evenly spread parts of about so many bytes of the file, and returns which share that is.
  [[nodiscard]] virtual double sample(uint64_t most_bytes, const Visit& visit) const = 0;
};

inline constexpr size_t longest_contents = 4096;

// The contents of some objects, read in one go. A string brings its characters along.
class ObjectContents {
 public:
  ObjectContents(const HeapGraph& graph, const ContentSource& source, std::vector<ObjectId> objects);

  [[nodiscard]] std::optional<int64_t> integer(ObjectId object, std::string_view field) const;
  // The bits of a primitive field or element.
  [[nodiscard]] std::optional<uint64_t> bits(ObjectId object, size_t offset, ValueKind kind) const;
  // Of a `String` or a `char[]`, as UTF-8.
  [[nodiscard]] std::optional<std::string> text(ObjectId object) const;

 private:
  const HeapGraph& graph_;
  HashMap<ObjectId, std::string> bytes_;
};

int64_t with_sign(uint64_t bits, ValueKind kind);
// A primitive value as Java would print it.
std::string format_value(uint64_t bits, ValueKind kind);

}  // namespace culprit
