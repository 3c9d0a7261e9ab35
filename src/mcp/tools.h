#pragma once

#include "app/evidence_shelf.h"
#include "mcp/arguments.h"

namespace culprit {

struct ToolCall {
  const Arguments& arguments;
  EvidenceShelf& shelf;
  bool shows_secrets = false;
  Progress& progress;
};

struct Tool {
  std::string_view name;
  std::string_view title;
  std::string_view description;
  std::vector<Parameter> parameters;
  Json (*answer)(const ToolCall&);  // an object, or a text. Throws UsageError.
};

const std::vector<Tool>& all_tools();

}  // namespace culprit
