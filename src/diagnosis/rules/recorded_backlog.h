// The part of `finalizer-backlog` that reads recordings.
#pragma once

#include "diagnosis/rule.h"

namespace culprit {

// Adds a backlog that only a recording shows. Its remedy is left to the caller, and this returns the name of the class.
std::optional<std::string_view> report_recorded_backlog(const Facts& facts, Findings& findings);

// Adds a recording's count of the class's objects, and where they are made.
void add_recorded_objects(std::string_view class_name, const Facts& facts, Finding& finding);

}  // namespace culprit
