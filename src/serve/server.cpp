#include "serve/server.h"

#include <event2/buffer.h>
#include <event2/keyvalq_struct.h>
#include <fmt/core.h>

#include "render/page_json.h"
#include "serve/http.h"
#include "serve/routes.h"

namespace culprit {
namespace {

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

std::optional<HttpRequest> request_of(evhttp_request* raw) {
  const evkeyvalq* headers = evhttp_request_get_input_headers(raw);
  const evhttp_uri* uri = evhttp_request_get_evhttp_uri(raw);
  HttpRequest request{evhttp_request_get_command(raw) == EVHTTP_REQ_POST, or_empty(evhttp_find_header(headers, "Host")),
                      or_empty(evhttp_find_header(headers, "Origin")), or_empty(evhttp_uri_get_path(uri))};
  evkeyvalq parameters{};
  if (evhttp_parse_query_str(or_empty(evhttp_uri_get_query(uri)).c_str(), &parameters) != 0) return std::nullopt;
  for (const evkeyval* entry = parameters.tqh_first; entry != nullptr; entry = entry->next.tqe_next)
    request.parameters[entry->key] = entry->value;
  evhttp_clear_headers(&parameters);
  evbuffer* body = evhttp_request_get_input_buffer(raw);
  request.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, request.body.data(), request.body.size());
  return request;
}

void handle_request(evhttp_request* raw, void* routes) {
  const auto request = request_of(raw);
  const HttpResponse response = request ? static_cast<Routes*>(routes)->answer(*request)
                                        : HttpResponse{HttpStatus::bad_request, error_json("the query cannot be read")};
  send_reply(raw, static_cast<int>(response.status), response.is_html ? "text/html; charset=utf-8" : "application/json",
             response.body);
}

}  // namespace

void serve(Exploration& exploration, uint16_t port, const std::function<void(const std::string& url)>& announce) {
  const std::string token = new_token();
  Routes routes(exploration, token);
  const EventLoop loop = new_event_loop();
  const HttpListener listener(loop.get(), {.port = port}, "--port");
  evhttp* http = listener.http.get();

  constexpr ev_ssize_t most_header_bytes = 64 << 10U;
  constexpr int idle_seconds = 120;
  evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_POST);
  evhttp_set_max_headers_size(http, most_header_bytes);
  evhttp_set_max_body_size(http, max_piece_bytes);
  evhttp_set_timeout(http, idle_seconds);
  evhttp_set_gencb(http, handle_request, &routes);
  announce(fmt::format("http://{}/{}/", listener.address.text(), token));
  event_base_dispatch(loop.get());
}

}  // namespace culprit
