#include "capture/go/pprof_client.h"

#include <absl/strings/escaping.h>
#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/dns.h>
#include <event2/event.h>
#include <event2/http.h>
#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <memory>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"

namespace culprit {
namespace {

template <class Object>
using EventObject = std::unique_ptr<Object, void (*)(Object*)>;

std::string_view part_or_empty(const char* part) { return part != nullptr ? part : ""; }

std::string numeric_address_of(std::string_view host) {
  if (is_one_of(host, {"", "localhost"})) return "127.0.0.1";
  const bool is_version_6 = take(host, "[") && drop_suffix(host, "]");
  std::string address(host);
  in6_addr parsed{};
  if (inet_pton(is_version_6 ? AF_INET6 : AF_INET, address.c_str(), &parsed) != 1)
    throw UsageError("--pprof looks up no names; give `localhost` or a numeric address");
  return address;
}

std::string percent_decoded(std::string_view text) {
  size_t size = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(evhttp_uridecode(std::string(text).c_str(), 0, &size), free);
  return decoded != nullptr ? std::string(decoded.get(), size) : "";
}

struct PprofExchange {
  PprofReply reply;
  bool is_done = false;
  bool is_too_long = false;
};

void take_pprof_body(evhttp_request* request, void* argument) {
  std::string& body = static_cast<PprofExchange*>(argument)->reply.body;
  evbuffer* buffer = evhttp_request_get_input_buffer(request);
  const size_t size = evbuffer_get_length(buffer);
  body.resize(body.size() + size);
  evbuffer_remove(buffer, body.data() + body.size() - size, size);
}

void end_pprof_exchange(evhttp_request* request, void* argument) {
  auto& exchange = *static_cast<PprofExchange*>(argument);
  exchange.is_done = true;
  if (request == nullptr) return;
  take_pprof_body(request, argument);
  exchange.reply.status = evhttp_request_get_response_code(request);
}

void note_pprof_error(evhttp_request_error error, void* argument) {
  static_cast<PprofExchange*>(argument)->is_too_long = error == EVREQ_HTTP_DATA_TOO_LONG;
}

// Nothing that the server says is repeated: it can echo the request.
std::string failure_of(const PprofExchange& exchange, const PprofLimits& limits) {
  const int status = exchange.reply.status;
  if (exchange.is_too_long) return fmt::format("sent more than {}", format_bytes(static_cast<double>(limits.bytes)));
  if (!exchange.is_done) return fmt::format("did not answer within {}", format_duration(limits.seconds));
  if (status == 0) return "refused the connection or broke it off; check the port, and that it speaks plain HTTP";
  if (status == 401 || status == 403) return fmt::format("answered {}; put USER:PASSWORD@ into the URL", status);
  if (status / 100 == 3) return "answered with a redirect, which is not followed; give the URL that it leads to";
  return fmt::format("answered {}; check that it serves net/http/pprof at this path", status);
}

}  // namespace

PprofEndpoint parse_pprof_url(std::string_view url) {
  const std::string whole = fmt::format("{}{}", contains(url, "://") ? "" : "http://", url);
  const EventObject<evhttp_uri> uri(evhttp_uri_parse(whole.c_str()), evhttp_uri_free);
  if (uri == nullptr || part_or_empty(evhttp_uri_get_scheme(uri.get())) != "http")
    throw UsageError("--pprof takes a plain HTTP address, such as http://localhost:6060");
  const std::string_view host = part_or_empty(evhttp_uri_get_host(uri.get()));
  const int port = evhttp_uri_get_port(uri.get());
  PprofEndpoint endpoint{numeric_address_of(host), static_cast<uint16_t>(port < 0 ? 80 : port)};
  endpoint.host = fmt::format("{}:{}", host.empty() ? "localhost" : host, endpoint.port);
  std::string_view path = part_or_empty(evhttp_uri_get_path(uri.get()));
  drop_suffix(path, "/");
  const std::string folder = fmt::format("{}/", path);
  const size_t named = folder.rfind("/pprof/");
  endpoint.folder = named != std::string::npos ? folder.substr(0, named) + "/pprof/" : folder + "debug/pprof/";
  endpoint.credentials = percent_decoded(part_or_empty(evhttp_uri_get_userinfo(uri.get())));
  return endpoint;
}

PprofReply fetch_pprof(const PprofEndpoint& endpoint, std::string_view page, const Progress& progress,
                       const PprofLimits& limits) {
  std::signal(SIGPIPE, SIG_IGN);
  PprofExchange exchange;
  const EventObject<event_base> loop(event_base_new(), event_base_free);
  // Without a resolver of its own, libevent hands even a numeric address to glibc's, which a static program lacks.
  const EventObject<evdns_base> resolver(loop != nullptr ? evdns_base_new(loop.get(), 0) : nullptr,
                                         [](evdns_base* base) { evdns_base_free(base, 0); });
  if (resolver == nullptr) return {.failure = "cannot open a connection"};
  const EventObject<evhttp_connection> connection(
      evhttp_connection_base_new(loop.get(), resolver.get(), endpoint.address.c_str(), endpoint.port),
      evhttp_connection_free);
  evhttp_connection_set_max_headers_size(connection.get(), 64 << 10);
  evhttp_connection_set_max_body_size(connection.get(), static_cast<ev_ssize_t>(limits.bytes));

  evhttp_request* request = evhttp_request_new(end_pprof_exchange, &exchange);
  evhttp_request_set_chunked_cb(request, take_pprof_body);
  evhttp_request_set_error_cb(request, note_pprof_error);
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Host", endpoint.host.c_str());
  evhttp_add_header(headers, "Connection", "close");
  if (!endpoint.credentials.empty())
    evhttp_add_header(headers, "Authorization", ("Basic " + absl::Base64Escape(endpoint.credentials)).c_str());
  const std::string path = fmt::format("{}{}", endpoint.folder, page);
  if (evhttp_make_request(connection.get(), request, EVHTTP_REQ_GET, path.c_str()) != 0) exchange.is_done = true;

  const EventObject<event> tick(event_new(
                                    loop.get(), -1, EV_PERSIST, [](evutil_socket_t, ev_int16_t, void*) {}, nullptr),
                                event_free);
  const timeval interval{0, 50'000};
  event_add(tick.get(), &interval);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(limits.seconds);
  while (!exchange.is_done && !progress.is_abandoned && std::chrono::steady_clock::now() < deadline)
    event_base_loop(loop.get(), EVLOOP_ONCE);
  if (exchange.reply.status == HTTP_OK) return std::move(exchange.reply);
  return {exchange.reply.status, "", fmt::format("{} {}", endpoint.host, failure_of(exchange, limits))};
}

}  // namespace culprit
