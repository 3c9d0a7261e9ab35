#pragma once

#include <string>
#include <vector>

#include "render/json_parts.h"

namespace culprit {

enum class ParameterType : uint8_t { text, texts, count, flag };

// One description serves to announce a parameter, and to check it.
struct Parameter {
  std::string_view name;
  ParameterType type = ParameterType::text;
  std::string_view description;
  bool is_required = false;
  std::vector<std::string> choices;
};

Json input_schema_of(const std::vector<Parameter>& parameters);

// The arguments of one call. Those that were left out are empty, 0 or false.
class Arguments {
 public:
  // Throws UsageError for an object that does not fit the parameters. It must outlive this.
  Arguments(const Json& given, const std::vector<Parameter>& parameters);

  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] std::vector<std::string> texts(const char* name) const;
  [[nodiscard]] size_t count(const char* name) const;
  [[nodiscard]] bool flag(const char* name) const;

 private:
  const Json& given_;
};

}  // namespace culprit
