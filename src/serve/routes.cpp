#include "serve/routes.h"

#include <fmt/core.h>

#include <array>
#include <random>

#include "base/failure.h"
#include "base/scan.h"
#include "render/page_json.h"
#include "render/render.h"
#include "tables/schema.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

struct Question {
  Exploration& exploration;
  const HttpRequest& request;
  Progress& progress;

  [[nodiscard]] std::string text(std::string_view name) const {
    const std::string* value = find_in(request.parameters, name);
    return value != nullptr ? *value : "";
  }
  [[nodiscard]] size_t count(std::string_view name) const {
    const auto value = text(name).empty() ? 0 : whole_integer<uint32_t>(text(name));
    if (!value) throw UsageError(fmt::format("`{}` must be a whole number", name));
    return *value;
  }
  [[nodiscard]] double figure(std::string_view name, double otherwise) const {
    const std::string word = text(name);
    double value = otherwise;
    const bool is_read =
        word.empty() || std::from_chars(word.data(), word.data() + word.size(), value).ec == std::errc();
    if (!is_read || std::isnan(value)) throw UsageError(fmt::format("`{}` must be a number", name));
    return value;
  }
  [[nodiscard]] const Facts& facts() const { return exploration.facts(count("process")); }
  [[nodiscard]] HeapBrowser& heap() const { return exploration.heap(count("process")); }
  [[nodiscard]] std::string json_of(const std::vector<Table>& tables) const {
    return tables_json(tables, exploration.report());
  }
};

std::string answer_recording(const Question& asked) {
  asked.progress.begin("Reading the recording");
  const auto page = recording_page_of(asked.facts(), {.period = {asked.text("from"), asked.text("to")},
                                                      .thread_pattern = asked.text("thread"),
                                                      .event_pattern = asked.text("events"),
                                                      .has_stacks = !asked.text("events").empty(),
                                                      .choice = {.most_rows = page_rows}});
  if (!page) throw UsageError("this process has no recording");
  return recording_json(*page, asked.exploration.report());
}

std::string answer_query(const Question& asked) {
  asked.progress.begin("Running the query");
  // A page that was closed cannot stop its query.
  constexpr double most_seconds = 300;
  return query_json(asked.exploration.database().page({.sql = asked.text("sql"), .most_seconds = most_seconds},
                                                      {asked.count("offset"), page_rows, SIZE_MAX}, asked.progress));
}

constexpr auto question_routes = std::to_array<std::pair<std::string_view, std::string (*)(const Question&)>>({
    {"api/timeline",
     [](const Question& asked) {
       return timeline_json(timeline_of(asked.facts(), {asked.figure("from", -INFINITY), asked.figure("to", INFINITY)}), asked.count("process"), asked.exploration.report());
     }},
    {"api/heap/children",
     [](const Question& asked) {
       const auto [nodes, total] = asked.heap().children(asked.text("object"), asked.count("offset"));
       return children_json(nodes, total);
     }},
    {"api/heap/object", [](const Question& asked) { return asked.json_of(asked.heap().object(asked.text("object"), asked.count("offset"))); }},
    {"api/heap/referrers", [](const Question& asked) { return asked.json_of(asked.heap().referrers(asked.text("object"), asked.count("offset"), asked.progress)); }},
    {"api/heap/path", [](const Question& asked) { return asked.json_of(asked.heap().path(asked.text("object"), asked.count("weak") != 0, asked.progress)); }},
    {"api/heap/classes", [](const Question& asked) { return asked.json_of(asked.heap().classes(asked.text("pattern"), asked.progress)); }},
    {"api/heap/instances", [](const Question& asked) { return asked.json_of(asked.heap().instances(asked.text("class"), asked.count("offset"))); }},
    {"api/heap/strings", [](const Question& asked) { return asked.json_of(asked.heap().strings(asked.text("text"), asked.progress)); }},
    {"api/recording", answer_recording},
    {"api/query", answer_query},
});

// Any port, since a tunnel may lead here from another.
bool is_loopback(std::string_view host) {
  if (whole_integer<uint16_t>(after_last(host, ':'))) host = before_last(host, ':');
  return is_one_of(host, {"127.0.0.1", "localhost", "[::1]"});
}

// It takes as long wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  size_t differences = given.size() ^ secret.size();
  for (size_t index = 0; index < std::min(given.size(), secret.size()); ++index)
    differences |=
        static_cast<size_t>(static_cast<unsigned char>(given[index]) ^ static_cast<unsigned char>(secret[index]));
  return differences == 0;
}

}  // namespace

std::string new_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

Routes::Routes(Exploration& exploration, std::string token)
    : exploration_(exploration), token_(std::move(token)), page_(render_html(exploration.report(), true)) {}

HttpResponse Routes::answer(const HttpRequest& request) {
  if (!is_loopback(request.host) || (!request.origin.empty() && request.origin != "http://" + request.host))
    return {HttpStatus::forbidden, error_json("the explorer answers only its own page, at 127.0.0.1 or localhost")};
  std::string_view path = request.path;
  if (!take(path, "/") || !contains(path, "/") || !is_same_secret(take_field(path, '/'), token_))
    return {HttpStatus::forbidden,
            error_json("open the whole address that `culprit serve` printed, with its token and the last slash")};
  try {
    return route(path, request);
  } catch (const UsageError& error) {
    return {HttpStatus::bad_request, error_json(error.what())};
  } catch (const Shortage& shortage) {
    return {HttpStatus::failed, error_json(std::string("the upload ") + shortage.what())};
  }
}

HttpResponse Routes::route(std::string_view path, const HttpRequest& request) {
  if (request.is_post && path == "api/load") return load_uploads();
  if (request.is_post && path == "api/upload") {
    receive_piece(request);
    return {HttpStatus::ok, "{}"};
  }
  if (request.is_post && path == "api/stop") {
    jobs_.abandon("api/query ");
    return {HttpStatus::ok, "{}"};
  }
  if (!request.is_post && path == "api/schema") return {HttpStatus::ok, schema_json()};
  if (!request.is_post && path.empty()) {
    const std::scoped_lock lock(mutex_);
    return {HttpStatus::ok, page_, true};
  }
  const auto* found = std::ranges::find(question_routes, path, [](const auto& entry) { return entry.first; });
  if (request.is_post || found == question_routes.end())
    return {HttpStatus::not_found, error_json("there is nothing at this address")};
  std::string key(path);
  for (const auto& [name, value] : request.parameters)
    key += fmt::format(" {}:{}={}:{}", name.size(), name, value.size(), value);
  return jobs_.ask(key, [this, request, ask = found->second](Progress& progress) {
    return ask({exploration_, request, progress});
  });
}

void Routes::receive_piece(const HttpRequest& request) {
  const std::string* name = find_in(request.parameters, "name");
  const std::string* offset_text = find_in(request.parameters, "offset");
  const auto offset = offset_text != nullptr ? whole_integer(*offset_text) : 0;
  const std::string* size_text = find_in(request.parameters, "size");
  const auto size = size_text != nullptr ? whole_integer(*size_text) : request.body.size();
  constexpr size_t longest_name = 255;
  constexpr size_t most_uploads = 500;
  if (name == nullptr || name->empty() || name->size() > longest_name || !offset || !size)
    throw UsageError("an upload needs a name, a size and an offset");
  const std::scoped_lock lock(mutex_);
  // A file that has lost a piece is dropped, so that no part of it is taken for the whole.
  auto known = uploads_.extract(*name);
  if (uploads_.size() >= most_uploads)
    throw UsageError(fmt::format("at most {} files can be added at once; send an archive", most_uploads));
  if (*offset != 0 && (known.empty() || known.mapped().first->size() != *offset))
    throw UsageError("a piece of this file is missing; send it again");
  const auto file = *offset == 0 ? std::make_shared<RandomFile>(open_temporary_file()) : known.mapped().first;
  file->append(request.body);
  uploads_[*name] = {file, *size};
}

HttpResponse Routes::load_uploads() {
  return jobs_.ask("load", [this](Progress& progress) {
    std::vector<Upload> uploads;
    std::unique_lock lock(mutex_);
    for (auto& [name, sent] : std::exchange(uploads_, {})) {
      // What broke off is no evidence.
      if (sent.first->size() == sent.second) uploads.push_back({name, std::move(sent.first)});
    }
    lock.unlock();
    exploration_.add(uploads, progress);
    std::string page = render_html(exploration_.report(), true);
    lock.lock();
    page_ = std::move(page);
    return std::string("{}");
  });
}

}  // namespace culprit
