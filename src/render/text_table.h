#pragma once

#include "render/terminal.h"
#include "view/report.h"

namespace culprit {

// Columns without any value are left out.
void write_table(const Table& table, const Report& report, Terminal& out);

}  // namespace culprit
