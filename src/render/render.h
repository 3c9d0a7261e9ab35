#pragma once

#include <string>
#include <string_view>

#include "view/report.h"

namespace culprit {

enum class OutputFormat : uint8_t { text, json, markdown, html, junit };

// Which part of a report the formats for people show. JSON always holds all of it.
enum class Focus : uint8_t { verdict, headlines, tables };

struct RenderOptions {
  OutputFormat format = OutputFormat::text;
  Focus focus = Focus::verdict;
  bool has_color = false;
  size_t width = 120;
  Severity failing_severity = Severity::warning;  // what JUnit counts as a failure
};

std::string render_text(const Report& report, const RenderOptions& options);
std::string render_markdown(const Report& report, const RenderOptions& options);
std::string render_json(const Report& report);
std::string render_html(const Report& report, bool is_explorer);
std::string render_junit(const Report& report, const RenderOptions& options);

std::string render(const Report& report, const RenderOptions& options);

// A table by itself, as text or as a JSON array of its rows.
std::string render_table(const Table& table, const RenderOptions& options);
std::string render_json_rows(const Table& table);

// What each file looked like, for when none was evidence.
std::string render_refusal(const Report& report);

}  // namespace culprit
