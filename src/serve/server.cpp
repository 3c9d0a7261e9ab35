#include "serve/server.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <fmt/core.h>
#include <netinet/in.h>

#include <csignal>
#include <system_error>

#include "base/failure.h"
#include "render/page_json.h"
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
  evkeyvalq* headers = evhttp_request_get_output_headers(raw);
  evhttp_add_header(headers, "Content-Type", response.is_html ? "text/html; charset=utf-8" : "application/json");
  evhttp_add_header(headers, "Cache-Control", "no-store");
  evhttp_add_header(headers, "Content-Security-Policy", "frame-ancestors 'none'");
  evhttp_add_header(headers, "Cross-Origin-Resource-Policy", "same-origin");
  evhttp_add_header(headers, "Referrer-Policy", "same-origin");
  evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
  evbuffer_add(evhttp_request_get_output_buffer(raw), response.body.data(), response.body.size());
  evhttp_send_reply(raw, static_cast<int>(response.status), nullptr, nullptr);
}

}  // namespace

void serve(Exploration& exploration, uint16_t port, const std::function<void(const std::string& url)>& announce) {
  const std::string token = new_token();
  Routes routes(exploration, token);
  const std::unique_ptr<event_base, void (*)(event_base*)> loop(event_base_new(), event_base_free);
  const std::unique_ptr<evhttp, void (*)(evhttp*)> http(evhttp_new(loop.get()), evhttp_free);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* any_address =
      reinterpret_cast<sockaddr*>(&address);  // NOLINT(*-reinterpret-cast): the socket interface asks for it
  socklen_t size = sizeof address;
  evconnlistener* listener = evconnlistener_new_bind(
      loop.get(), nullptr, nullptr, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_REUSEABLE, -1, any_address, sizeof address);
  if (listener == nullptr)
    throw UsageError(
        fmt::format("cannot listen on port {}: {}; try another --port", port, std::generic_category().message(errno)));
  evhttp_bind_listener(http.get(), listener);
  getsockname(evconnlistener_get_fd(listener), any_address, &size);

  constexpr ev_ssize_t most_header_bytes = 64 << 10U;
  constexpr int idle_seconds = 120;
  evhttp_set_allowed_methods(http.get(), EVHTTP_REQ_GET | EVHTTP_REQ_POST);
  evhttp_set_max_headers_size(http.get(), most_header_bytes);
  evhttp_set_max_body_size(http.get(), max_piece_bytes);
  evhttp_set_timeout(http.get(), idle_seconds);
  evhttp_set_gencb(http.get(), handle_request, &routes);
  // A browser that goes away in the middle of an answer must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  announce(fmt::format("http://127.0.0.1:{}/{}/", ntohs(address.sin_port), token));
  event_base_dispatch(loop.get());
}

}  // namespace culprit
