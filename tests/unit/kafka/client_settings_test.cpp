#include "kafka/client_settings.hpp"

#include <tuple>

#include "support/checks.hpp"

namespace bark {
namespace {

std::string parsed_settings(std::string_view text) {
  std::string shown;
  for (const ClientSetting& setting : parse_settings_file(text, "f")) {
    shown += bark::format("{} {}=<{}>\n", setting.origin, setting.name, setting.value);
  }
  return shown;
}

}  // namespace

TEST_CASE("a file of settings loses the escapes that Java writes before : and =, and no others") {
  CHECK(parsed_settings("# a\\\n\nssl.ca.location = C\\:\\ca\\=1 \r\nsasl.password=a\\\nb=c") ==
        "f:3 ssl.ca.location=<C:\\ca=1>\nf:4 sasl.password=<a\\>\nf:5 b=<c>\n");
}

TEST_CASE(
    "a JAAS login for PLAIN or SCRAM gives the user and the password, however it is laid out") {
  const std::string plain = "org.apache.kafka.common.security.plain.PlainLoginModule required";
  const std::string scram = "org.apache.kafka.common.security.scram.ScramLoginModule required";
  for (const std::string& entry :
       {plain + R"( username="me" password="a username=;b";)",
        plain + R"( username\="me" password\="a username\=;b";)",
        scram + R"( password = 'a username=;b' username = 'me' ;)",
        plain + " \\\n  username=\"me\" \\\r\n password=\"a username=;b\";"}) {
    CAPTURE(entry);
    CHECK(parsed_settings("sasl.jaas.config=" + entry) ==
          "f:1 sasl.username=<me>\nf:1 sasl.password=<a username=;b>\n");
  }
}

TEST_CASE("any other JAAS login is refused") {
  for (const std::string entry :
       {"", "\\", R"(x.Krb5LoginModule required username="a" password="b";)",
        R"(x.PlainLoginModule required username="a";)",
        R"(x.PlainLoginModule required username="a" password="b)"}) {
    CAPTURE(entry);
    check_fails(ErrorKind::usage, "f:1: sasl.jaas.config must name",
                [&] { std::ignore = parsed_settings("sasl.jaas.config=" + entry); });
  }
}

}  // namespace bark
