#include "mcp/answer_page.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/wording.h"

namespace culprit {
namespace {

// Lists lose their middle, since both ends of a stack matter.
void cut_down(Json& json, size_t longest_text, size_t longest_list) {
  if (json.is_string()) json = shortened(json.get_ref<const std::string&>(), longest_text);
  if (json.is_array() && json.size() > longest_list) {
    const auto half = static_cast<std::ptrdiff_t>(longest_list / 2);
    const Json mark = fmt::format("... {} more", json.size() - 2 * (longest_list / 2));
    json.insert(json.erase(json.begin() + half, json.end() - half), mark);
  }
  if (!json.is_structured()) return;
  for (Json& member : json) cut_down(member, longest_text, longest_list);
}

Json cut_to_fit(const Json& json, size_t room) {
  constexpr size_t longest_list = 128;
  for (size_t divisor = 1; divisor < longest_list; divisor *= 2) {
    Json cut = json;
    cut_down(cut, longest_answer_text / divisor, longest_list / divisor);
    if (serialised(cut).size() <= room) return cut;
  }
  return "... too large to show";
}

}  // namespace

std::string serialised(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

AnswerPage::AnswerPage(const Arguments& arguments)
    : offset(arguments.count("offset")), limit(arguments.count("limit")) {
  constexpr size_t usual_items = 20;
  constexpr size_t most_items = 200;
  limit = limit == 0 ? usual_items : std::min(limit, most_items);
}

void AnswerPage::fill(Json& answer, const char* key, size_t items, const std::function<Json(size_t)>& item_at) const {
  // What is there already and the first item have half of the room each, so every page gets somewhere.
  constexpr size_t frame_bytes = 100;
  constexpr size_t half_room = most_answer_bytes / 2 - frame_bytes;
  answer = cut_to_fit(answer, half_room);
  if (!answer.is_object()) answer = Json::object();
  size_t size = serialised(answer).size() + frame_bytes;
  Json page = Json::array();
  for (size_t index = offset; index < std::min(items, offset + limit); ++index) {
    Json item = cut_to_fit(item_at(index), half_room);
    size += serialised(item).size() + 1;
    if (size > most_answer_bytes) break;
    page.push_back(std::move(item));
  }
  const size_t next = offset + page.size();
  answer[key] = std::move(page);
  if (next < items) answer["next_offset"] = next;
}

}  // namespace culprit
