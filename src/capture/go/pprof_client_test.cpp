#include "capture/go/pprof_client.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>

#include <array>
#include <thread>

#include "base/failure.h"
#include "capture/descriptor.h"

namespace culprit {
namespace {

using testing::HasSubstr;
using testing::Not;

// Gives one answer on loopback, and then keeps the connection open if asked to.
class OneAnswerServer {
 public:
  explicit OneAnswerServer(std::string answer, bool stays_open = false) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(listener_.get(), generic, size) | listen(listener_.get(), 1), 0);
    getsockname(listener_.get(), generic, &size);
    port_ = ntohs(address.sin_port);
    thread_ = std::jthread([this, text = std::move(answer), stays_open] {
      const Descriptor client(accept(listener_.get(), nullptr, nullptr));
      for (char c = 0; !request_.ends_with("\r\n\r\n") && recv(client.get(), &c, 1, 0) == 1;) request_ += c;
      send(client.get(), text.data(), text.size(), MSG_NOSIGNAL);
      if (stays_open) static_cast<void>(client.read_all());
    });
  }

  PprofReply ask(const PprofLimits& limits = {}) {
    const PprofEndpoint endpoint = parse_pprof_url("http://ann:open%20sesame@localhost:" + std::to_string(port_));
    PprofReply reply = fetch_pprof(endpoint, "heap", Progress(), limits);
    thread_.join();
    return reply;
  }
  [[nodiscard]] const std::string& request() const { return request_; }

 private:
  Descriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
  uint16_t port_ = 0;
  std::string request_;
  std::jthread thread_;
};

TEST(PprofClient, TakesTheUrlOfTheServerOrOfAnyProfile) {
  for (const char* url : {":6060", "localhost:6060", "http://127.0.0.1:6060/", "http://localhost:6060/debug/pprof",
                          "http://localhost:6060/debug/pprof/goroutine?debug=2"}) {
    const PprofEndpoint endpoint = parse_pprof_url(url);
    EXPECT_EQ(std::tuple(endpoint.address, endpoint.port, endpoint.folder),
              std::tuple("127.0.0.1", 6060, "/debug/pprof/"))
        << url;
  }
  EXPECT_EQ(parse_pprof_url("[::1]:80/admin").folder, "/admin/debug/pprof/");
  EXPECT_EQ(parse_pprof_url("[::1]/admin/pprof/").folder, "/admin/pprof/");
  EXPECT_EQ(parse_pprof_url("[::1]").address, "::1");
}

TEST(PprofClient, RefusesOtherUrlsWithoutRepeatingThem) {
  for (const char* url : {"https://a:sesame@localhost", "a:sesame@shop.invalid", "a:sesame@localhost:99999",
                          "localhost/sesame\r\nHost: x"}) {
    EXPECT_THAT([&] { parse_pprof_url(url); }, testing::ThrowsMessage<UsageError>(Not(HasSubstr("sesame")))) << url;
  }
}

TEST(PprofClient, SendsCredentialsAndJoinsChunks) {
  OneAnswerServer server("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n");
  const PprofReply reply = server.ask();
  EXPECT_EQ(reply.body, "abc");
  EXPECT_EQ(reply.failure, "");
  EXPECT_THAT(server.request(), testing::StartsWith("GET /debug/pprof/heap "));
  EXPECT_THAT(server.request(), HasSubstr("Authorization: Basic YW5uOm9wZW4gc2VzYW1l\r\n"));
}

TEST(PprofClient, KeepsNothingOfAFailedAnswer) {
  const std::string chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  const std::string chunk = "8\r\n12345678\r\n";
  const auto cases = std::to_array<std::pair<std::string, std::string>>({
      {"HTTP/1.1 302 sesame\r\nLocation: /sesame\r\nContent-Length: 6\r\n\r\nsesame", "redirect"},
      {"HTTP/1.1 401 sesame\r\nContent-Length: 0\r\n\r\n", "401"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut", "broke it off"},
      {chunked + chunk, "broke it off"},
      {"sesame\r\n\r\n", "plain HTTP"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 21\r\n\r\n" + std::string(21, 'x'), "more than"},
      {"HTTP/1.0 200 OK\r\n\r\n" + std::string(21, 'x'), "more than"},
      {chunked + chunk + chunk + chunk + "0\r\n\r\n", "more than"},
  });
  for (const auto& [answer, failure] : cases) {
    const PprofReply reply = OneAnswerServer(answer).ask({.bytes = 20});
    EXPECT_THAT(reply.failure, testing::AllOf(HasSubstr(failure), Not(HasSubstr("sesame")))) << answer;
    EXPECT_EQ(reply.body, "");
  }
}

TEST(PprofClient, GivesUpOnAnAnswerThatNeverEnds) {
  OneAnswerServer server("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nslow", true);
  EXPECT_THAT(server.ask({.seconds = 0.1}).failure, HasSubstr("did not answer within"));
}

}  // namespace
}  // namespace culprit
