#pragma once

#include <map>
#include <string>

namespace culprit {

struct HttpRequest {
  bool is_post = false;
  std::string host;
  std::string origin;  // empty if the browser sent none
  std::string path;
  std::map<std::string, std::string, std::less<>> parameters;
  std::string body;
};

enum class HttpStatus : uint16_t {
  ok = 200,
  pending = 202,
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  busy = 429,
  failed = 500
};

struct HttpResponse {
  HttpStatus status = HttpStatus::ok;
  std::string body;
  bool is_html = false;
};

}  // namespace culprit
