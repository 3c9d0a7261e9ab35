#pragma once

#include <span>
#include <string_view>

#include "tables/value.h"

namespace culprit {

struct SqlCall;

struct SqlFunction {
  std::string_view name;
  std::string_view parameters;
  std::string_view description;
  Value (*call)(const SqlCall& call);
  int arguments = 1;
  bool takes_heap = false;  // as one more argument, which is needed only where two heap dumps have the address
};

std::span<const SqlFunction> sql_functions();

}  // namespace culprit
