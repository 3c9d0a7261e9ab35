// Pieces of the JSON output, for those who send them a few at a time.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "view/report.h"

namespace culprit {

using Json = nlohmann::ordered_json;

Json cell_json(const Cell& cell);
Json table_json(const Table& table);
Json finding_json(const ReportedFinding& link, const Report& report);

}  // namespace culprit
