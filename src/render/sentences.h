// The wording that the formats for people share.
#pragma once

#include <string>
#include <vector>

#include "view/report.h"

namespace culprit {

// `cause`, `effect` or `info`.
std::string_view role_of(const ReportedFinding& link);
// `critical, high confidence`
std::string standing_of(const ReportedFinding& link);
// `threads-2.txt:412`
std::string location_of(const Quote& quote, const Report& report);
// `p2 (pid 412, web/threads.txt)`, or nothing when there is only one process.
std::string which_process(size_t process, const Report& report);
// `31 of 200 instances, since 14:02`, or nothing outside a fleet.
std::string spread_of(const ReportedFinding& link, const Report& report);
// The names of processes of a fleet, as a list of at most so many.
std::string instances_named(const std::vector<size_t>& processes, const Fleet& fleet, size_t most);
// Which instances have a finding, and whose evidence it quotes.
std::string whereabouts_of(const ReportedFinding& link, const Fleet& fleet, size_t most);
// `31 of 200 instances have an alarm`
std::string fleet_tally(const Fleet& fleet);
// What to say when nothing is alarming.
std::string all_clear(const Report& report);
// `Read 7 files; ignored 3.`
std::string evidence_tally(const Report& report);
// A table's cell, with paths made short.
std::string cell_text(const Cell& cell, const Column& column, const Report& report);

}  // namespace culprit
