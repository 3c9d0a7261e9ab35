#include "mcp/arguments.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"

namespace culprit {
namespace {

constexpr int64_t largest_count = 1'000'000;

Json schema_of(const Parameter& parameter) {
  constexpr auto type_names = std::to_array<std::string_view>({"string", "array", "integer", "boolean"});
  Json schema;
  schema["type"] = type_names.at(static_cast<size_t>(parameter.type));
  if (parameter.type == ParameterType::texts) {
    schema["items"]["type"] = "string";
    schema["minItems"] = 1;
  } else if (parameter.type == ParameterType::count) {
    schema["minimum"] = 0;
    schema["maximum"] = largest_count;
  }
  if (!parameter.choices.empty()) schema["enum"] = parameter.choices;
  return schema;
}

// Paths and SQL would end at a zero byte.
bool is_plain_text(const Json& value) {
  return value.is_string() && !contains(value.get_ref<const std::string&>(), {"\0", 1});
}

bool fits(const Json& value, const Parameter& parameter) {
  switch (parameter.type) {
    case ParameterType::texts:
      return value.is_array() && !value.empty() && std::all_of(value.begin(), value.end(), is_plain_text);
    case ParameterType::count:
      return value.is_number() && value >= 0 && value <= largest_count && value == value.get<int64_t>();
    case ParameterType::flag:
      return value.is_boolean();
    default:
      return is_plain_text(value) &&
             (parameter.choices.empty() || std::ranges::count(parameter.choices, value.get<std::string>()) > 0);
  }
}

}  // namespace

Json input_schema_of(const std::vector<Parameter>& parameters) {
  Json schema;
  schema["type"] = "object";
  for (const Parameter& parameter : parameters) {
    const std::string name(parameter.name);
    (schema["properties"][name] = schema_of(parameter))["description"] = parameter.description;
    if (parameter.is_required) schema["required"].push_back(name);
  }
  schema["additionalProperties"] = false;
  return schema;
}

Arguments::Arguments(const Json& given, const std::vector<Parameter>& parameters) : given_(given) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    const auto value = given.find(names.emplace_back(parameter.name));
    if (value == given.end() ? parameter.is_required : !fits(*value, parameter))
      throw UsageError(fmt::format("`{}` must be given as {}", parameter.name, schema_of(parameter).dump()));
  }
  for (const auto& entry : given.items()) {
    if (std::ranges::count(names, entry.key()) == 0)
      throw UsageError(
          fmt::format("there is no argument {}; this tool takes {}", code(entry.key()), listed(names, names.size())));
  }
}

std::string Arguments::text(const char* name) const { return given_.value(name, std::string()); }
std::vector<std::string> Arguments::texts(const char* name) const {
  return given_.value(name, std::vector<std::string>());
}
size_t Arguments::count(const char* name) const { return given_.value(name, size_t{0}); }
bool Arguments::flag(const char* name) const { return given_.value(name, false); }

}  // namespace culprit
