#pragma once

#include "render/render.h"
#include "view/query_result.h"

namespace culprit {

// Every column and every figure as the query gave it. Text of several lines takes several.
std::string render_query(const QueryResult& result, const RenderOptions& options);

// A cell of a query as the formats for people show it; `NULL` when it is empty.
std::string query_cell_text(const Cell& cell);

}  // namespace culprit
