#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/progress.h"
#include "formats/read_settings.h"
#include "input/files.h"
#include "model/incident.h"
#include "view/build_report.h"

namespace culprit {

struct Request {
  size_t jobs = 0;  // 0 for one per core
  Details details;
};

// Reads files, folders, archives and `-`. Throws UsageError for a path that does not exist.
Incident load_incident(const std::vector<std::string>& paths, const ReadSettings& settings, Progress& progress);

using FileOpener = std::function<Source(const std::string& path, Progress& progress)>;
Incident load_files(const std::vector<InputFile>& files, const ReadSettings& settings, Progress& progress,
                    const FileOpener& open = open_file);

std::vector<ProcessOutcome> diagnose_each(const std::vector<Process>& processes, const Incident& incident,
                                          const Request& request);

// Diagnoses each process of the incident, which must outlive the report.
Report investigate(const Incident& incident, const Request& request);

// The same, with the detail tables set against those of another incident.
Report compare(const Incident& incident, const Incident& baseline, Request request);

}  // namespace culprit
