// The JSON that the page reads. web/src/page.ts says what each member means. None of it holds a `<`, so it can stand
// inside a script element.
#pragma once

#include <string>

#include "view/page/page.h"
#include "view/query_result.h"
#include "view/report.h"

namespace culprit {

std::string page_json(const Report& report, bool is_explorer);

// The explorer's answers:
std::string timeline_json(const std::optional<Timeline>& timeline, size_t process, const Report& report);
std::string tables_json(const std::vector<Table>& tables, const Report& report);
std::string children_json(const std::vector<HeapNode>& nodes, size_t total);
std::string recording_json(const RecordingPage& recording, const Report& report);
std::string query_json(const QueryResult& result);
std::string pending_json(std::string_view doing, std::optional<double> share);
std::string error_json(std::string_view message);

}  // namespace culprit
