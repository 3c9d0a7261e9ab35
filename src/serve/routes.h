#pragma once

#include "app/exploration.h"
#include "serve/jobs.h"

namespace culprit {

// The explorer, free of any socket. web/src/page.ts lists its routes. A heap holds secrets, so every path starts with
// the token, and a request must come from a page that was loaded from this machine's loopback address.
class Routes {
 public:
  Routes(Exploration& exploration, std::string token);

  HttpResponse answer(const HttpRequest& request);

 private:
  HttpResponse route(std::string_view path, const HttpRequest& request);
  void receive_piece(const HttpRequest& request);
  HttpResponse load_uploads();

  Exploration& exploration_;  // only jobs touch it
  std::string token_;
  std::mutex mutex_;  // for the next two
  std::string page_;
  std::map<std::string, std::pair<std::shared_ptr<RandomFile>, uint64_t>> uploads_;  // each with its whole size
  Jobs jobs_;
};

// 128 random bits, in hexadecimal.
std::string new_token();

inline constexpr size_t max_piece_bytes = size_t{8} << 20U;

}  // namespace culprit
