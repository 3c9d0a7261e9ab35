#include "base/secrets.h"

#include <gtest/gtest.h>

namespace culprit {

TEST(Secrets, AreMaskedInUrlsParametersAndHeaders) {
  for (const auto& [text, masked] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"GET https://bob:hunter2@db/x", "GET https://bob:***@db/x"},
           {"jdbc:mysql://db?user=bob&password=hunter2&ssl=true", "jdbc:mysql://db?user=bob&password=***&ssl=true"},
           {"jdbc:oracle:thin:bob/hunter2@db", "jdbc:oracle:thin:bob/***@db"},
           {"/pay?access_token=hunter2", "/pay?access_token=***"},
           {"https://hunter2@git/x", "https://***@git/x"},
           {"mongodb://bob:hunter/2@db/", "mongodb://bob:***@db/"},
           {"{'password':'hunter2'}", "{'password':'***'}"},
           {"/a;jsessionid=hunter2", "/a;jsessionid=***"},
           {"Authorization: Bearer hunter2", "Authorization: Bearer ***"},
       }) {
    EXPECT_TRUE(may_hold_secret(text)) << text;
    EXPECT_EQ(mask_secrets(text), masked);
  }
}

TEST(Secrets, OrdinaryNamesStay) {
  for (const char* name : {"token-refresher-1", "RMI TCP Connection(3)-127.0.0.1", "http://host:8080/a?page=2"})
    EXPECT_EQ(mask_secrets(name), name);
}

}  // namespace culprit
