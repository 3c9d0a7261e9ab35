#include "tables/sql/functions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "analysis/heap/links.h"
#include "base/failure.h"
#include "base/scan.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "tables/sql/session.h"

namespace culprit {

// No argument is NULL.
struct SqlCall {
  const SqlFunction& function;
  const Errand& errand;
  sqlite3_context* context;
  std::span<sqlite3_value*> arguments;

  [[nodiscard]] std::string_view text(size_t place) const {
    const auto* start = reinterpret_cast<const char*>(sqlite3_value_text(arguments[place]));
    return {start, static_cast<size_t>(sqlite3_value_bytes(arguments[place]))};
  }
};

namespace {

struct FoundObject {
  HeapSource* heap = nullptr;  // null if there is no such object
  ObjectId object = no_object;
};

FoundObject object_in(const SqlCall& call) {
  const bool has_heap = std::ssize(call.arguments) > call.function.arguments;
  const int64_t number = has_heap ? sqlite3_value_int64(call.arguments.back()) : 0;
  if (has_heap && (number < 1 || number > std::ssize(call.errand.data.heaps)))
    throw UsageError(fmt::format("the last argument of {} must be a `heap` from `heaps`", code(call.function.name)));
  FoundObject found;
  for (HeapSource& heap : call.errand.data.heaps) {
    const ObjectId object = !has_heap || std::cmp_equal(heap.number, number) ? heap.find(call.text(0)) : no_object;
    if (object == no_object || object == heap.graph.root()) continue;
    if (found.heap != nullptr) {
      throw UsageError(fmt::format("several heap dumps have an object at {}; write `{}({}, heap)`", call.text(0),
                                   call.function.name, call.function.parameters));
    }
    found = {&heap, object};
  }
  return found;
}

void check_contents(const SqlCall& call) {
  if (call.errand.contents == Contents::withheld)
    throw UsageError("the values in objects can be secrets, and are not shown here");
}

Value primitive_value(const SqlCall& call, std::optional<uint64_t> bits, ValueKind kind) {
  check_contents(call);
  if (!bits) return {};
  if (kind == ValueKind::float32) return std::bit_cast<float>(static_cast<uint32_t>(*bits));
  return kind == ValueKind::float64 ? Value(std::bit_cast<double>(*bits)) : Value(with_sign(*bits, kind));
}

// Moves on to what the field refers to, or else gives its value.
std::optional<Value> step_through(const SqlCall& call, FoundObject& at, std::string_view name) {
  const HeapGraph& graph = at.heap->graph;
  if (const HeapType* shown = graph.class_shown_by(at.object)) {
    for (const Field& field : shown->statics) {
      if (field.name.view() != name) continue;
      if (field.kind != ValueKind::reference) return primitive_value(call, field.value, field.kind);
      at.object = static_cast<ObjectId>(field.value);
      return std::nullopt;
    }
  }
  const Shape shape = graph.layout_of(at.object).shape;
  if (name == "length" && (shape == Shape::object_array || shape == Shape::primitive_array))
    return graph.length_of(at.object);
  const auto placed = graph.find_field(graph.object_types[at.object], name);
  if (!placed && name != "length" && !at.heap->has_field_named(name))
    throw UsageError(fmt::format("no class has a field called {}", code(name)));
  if (!placed || shape == Shape::class_object) return Value();
  const ValueKind kind = placed->field->kind;
  if (kind != ValueKind::reference)
    return primitive_value(call, at.heap->read(at.object).bits(at.object, placed->offset, kind), kind);
  at.object = graph.follow(at.object, name);
  return std::nullopt;
}

Value call_field(const SqlCall& call) {
  FoundObject at = object_in(call);
  if (at.heap == nullptr) return {};
  for (std::string_view path = call.text(1); !path.empty() && at.object != no_object;) {
    if (const auto value = step_through(call, at, take_field(path, '.'))) return path.empty() ? *value : Value();
  }
  return at.heap->address_of(at.object);
}

Value call_string(const SqlCall& call) {
  check_contents(call);
  const auto [heap, object] = object_in(call);
  std::optional<std::string> words = heap != nullptr ? heap->read(object).text(object) : std::nullopt;
  if (!words) return {};
  return call.errand.contents == Contents::masked && may_hold_secret(*words) ? mask_secrets(*words) : std::move(*words);
}

Value call_class_of(const SqlCall& call) {
  const auto [heap, object] = object_in(call);
  return heap != nullptr ? Value(heap->graph.type_of(object).name) : Value();
}

Value call_root_path(const SqlCall& call) {
  const auto [heap, object] = object_in(call);
  call.errand.check();
  const std::vector<ObjectId> path = heap != nullptr ? heap->strong_path_to(object) : std::vector<ObjectId>();
  return path.empty() ? Value() : path_text(heap->dump, essential_links(heap->dump, links_of(heap->dump, path)));
}

Value call_stack_text(const SqlCall& call) {
  const Stack* stack = call.errand.data.find_stack(sqlite3_value_int64(call.arguments[0]));
  if (stack == nullptr) return {};
  std::string lines;
  for (const Frame* frame : stack->frames) lines.append(lines.empty() ? "" : "\n").append(frame->text());
  return lines;
}

Value call_regexp(const SqlCall& call) {
  const std::string_view subject = call.text(1);
  const auto matches = [&](const RE2& pattern) { return RE2::PartialMatch({subject.data(), subject.size()}, pattern); };
  if (const void* known = sqlite3_get_auxdata(call.context, 0)) return matches(*static_cast<const RE2*>(known));
  auto pattern = std::make_unique<RE2>(std::string(call.text(0)), RE2::Quiet);
  if (!pattern->ok())
    throw UsageError(fmt::format("{} is not a regular expression: {}", code(call.text(0)), pattern->error()));
  const bool is_match = matches(*pattern);
  sqlite3_set_auxdata(call.context, 0, pattern.release(), [](void* kept) { delete static_cast<RE2*>(kept); });
  return is_match;
}

constexpr auto function_list = std::to_array<SqlFunction>({
    {"field", "address, name",
     "A field of an object, or a static one of a class object: a number or an address. `'table.length'` goes through "
     "two.",
     call_field, 2, true},
    {"string", "address", "The text of a `String` or `char[]`, as far as its first 4,096 bytes.", call_string, 1, true},
    {"class_of", "address", "The class of an object.", call_class_of, 1, true},
    {"root_path", "address", "What keeps an object alive; NULL if only soft, weak or final references do.",
     call_root_path, 1, true},
    {"stack_text", "stack", "The frames, one a line and innermost first.", call_stack_text},
    {"regexp", "pattern, text", "Whether part of the text matches, in RE2's syntax. Also `text REGEXP pattern`.",
     call_regexp, 2},
});

struct BoundFunction {
  const SqlFunction& function;
  Session& session;
};

void call_function(sqlite3_context* context, int count, sqlite3_value** values) {
  const auto& bound = *static_cast<const BoundFunction*>(sqlite3_user_data(context));
  const SqlCall call{bound.function, *bound.session.errand, context, {values, static_cast<size_t>(count)}};
  if (std::ranges::count(call.arguments, SQLITE_NULL, sqlite3_value_type) > 0) return;
  if (bound.session.guarded([&] { set_result(context, bound.function.call(call)); }) != SQLITE_OK)
    sqlite3_result_error(context, "", 0);
}

}  // namespace

std::span<const SqlFunction> sql_functions() { return function_list; }

void add_functions(sqlite3* connection, Session& session) {
  for (const SqlFunction& function : function_list) {
    for (int count = function.arguments; count <= function.arguments + (function.takes_heap ? 1 : 0); ++count) {
      sqlite3_create_function_v2(connection, std::string(function.name).c_str(), count,
                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC, new BoundFunction{function, session},
                                 call_function, nullptr, nullptr,
                                 [](void* bound) { delete static_cast<BoundFunction*>(bound); });
    }
  }
}

}  // namespace culprit
