#pragma once

#include <string>
#include <vector>

#include "view/table.h"

namespace culprit {

// Draws one column of a chart's table against the first, in block characters, with its scales. Empty without values.
std::vector<std::string> draw_chart(const Table& table, size_t column, size_t width);

}  // namespace culprit
