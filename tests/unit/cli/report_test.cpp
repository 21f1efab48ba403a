#include "cli/report.hpp"

#include <algorithm>

#include "cli/command_context.hpp"
#include "sample_commands.hpp"
#include "screen.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

constexpr std::array sample_columns{Column{"KEY", "key"}, Column{"SIZE", "bytes"},
                                    Column{"", "hidden"}, Column{"NOTE", ""}};

template <class Work>
std::string printed_by(Work work, Screen::Kind kind = Screen::Kind::file) {
  const Screen screen(kind);
  Output out(screen.descriptor(), "the screen");
  Console console(screen.descriptor());
  CommandContext context(parse_line({"topic", "create"}), out, console);
  work(context);
  out.flush();
  return screen.take();
}

std::string sample_table(Form form, Screen::Kind kind = Screen::Kind::file) {
  const auto work = [&](CommandContext& context) {
    Table table(context, form, sample_columns);
    table.add({Cell::bytes("日本語"), Cell::size(1536), true, "a\tb"});
    table.add({Cell::bytes("\xff"), std::nullopt, Offset{7}, ""});
    table.finish();
  };
  return printed_by(work, kind);
}

std::string sample_report(Form form) {
  return printed_by([&](CommandContext& context) {
    Report report(context, form);
    report.add("topic", "topic", "t");
    report.add("", "id", 1);
    report.add("settings", "config", Cell::object({{"a", Duration{90'000}}, {"long", false}}));
    report.add_table("keys", "keys", sample_columns, {{"k", 1, 2, "n"}});
    report.add_table("groups", "groups", sample_columns, {});
    report.finish();
  });
}

TEST_CASE("a table lines up by columns on screen, with numbers on the right") {
  CHECK(sample_table(Form::text) ==
        "KEY        SIZE  NOTE\n"
        "日本語  1.5 KiB  a\\tb\n"
        "\\xff          -\n");
  CHECK(sample_table(Form::text, Screen::Kind::terminal).starts_with("\033[1mKEY"));
}

TEST_CASE("the same rows make JSON Lines, with base64 for what is not UTF-8") {
  CHECK(sample_table(Form::json) == R"({"key":"日本語","bytes":1536,"hidden":true}
{"key":"/w==","key_encoding":"base64","bytes":null,"hidden":7}
)");
}

TEST_CASE("one binary item puts all the bytes of its array in base64") {
  const Cell items = Cell::array({Cell::bytes("a"), {}, Cell::bytes("\xff")});
  CHECK(Cell::object({{"h", items}}).json() ==
        R"({"h":["YQ==",null,"/w=="],"h_encoding":"base64"})");
}

TEST_CASE("a long table is printed as it goes, under one header") {
  constexpr int rows = 60'000;
  const std::string text = printed_by([](CommandContext& context) {
    Table table(context, Form::text, sample_columns);
    for (int row = 0; row < rows; ++row) table.add({"key", row, {}, "note"});
    CHECK(context.out().written() > 0);
    table.finish();
  });
  CHECK(std::ranges::count(text, '\n') == rows + 1);
  CHECK(text.rfind("KEY") == 0);
}

TEST_CASE("a table that a failure cuts short still prints its rows") {
  const std::string text = printed_by([](CommandContext& context) {
    check_fails(ErrorKind::damaged, "torn", [&] {
      Table table(context, Form::text, sample_columns);
      table.add({"k", 1, {}, "n"});
      fail(ErrorKind::damaged, "torn");
    });
  });
  CHECK(text == "KEY  SIZE  NOTE\nk       1  n\n");
}

TEST_CASE("a report is blocks of text, or one JSON object") {
  CHECK(sample_report(Form::text) == R"(topic:    t
settings:
  a:    1m30s
  long: no

keys:
KEY  SIZE  NOTE
k       1  n
)");
  CHECK(sample_report(Form::json) == R"({"topic":"t","id":1,"config":{"a":90000,"long":false},)"
                                     R"("keys":[{"key":"k","bytes":1,"hidden":2}],"groups":[]})"
                                     "\n");
}

}  // namespace
}  // namespace bark
