// What the explorer and the metrics share of libevent.
#pragma once

#include <event2/event.h>
#include <event2/http.h>

#include <memory>
#include <optional>
#include <string>

namespace culprit {

using EventLoop = std::unique_ptr<event_base, void (*)(event_base*)>;
inline EventLoop new_event_loop() { return {event_base_new(), event_base_free}; }

struct ListenAddress {
  std::string host = "127.0.0.1";  // in numbers: a static binary cannot look names up
  uint16_t port = 0;               // 0 for any that is free

  // `127.0.0.1:9464` or `[::1]:9464`
  [[nodiscard]] std::string text() const;
};

// Reads `PORT`, `HOST:PORT` or `[HOST]:PORT`.
std::optional<ListenAddress> parse_listen_address(std::string_view text);

struct HttpListener {
  // Throws UsageError, which names `option` as the way to another address.
  HttpListener(event_base* loop, ListenAddress wanted, std::string_view option);

  std::unique_ptr<evhttp, void (*)(evhttp*)> http;
  ListenAddress address;  // with the port that it got
};

void send_reply(evhttp_request* request, int status, const char* content_type, std::string_view body);

}  // namespace culprit
