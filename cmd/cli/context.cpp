#include "cli/context.hpp"

#include <strings.h>
#include <unistd.h>

#include <string>

#include "base/units.hpp"
#include "cli/arguments.hpp"

namespace bark {
namespace {

constexpr Duration default_lock_timeout{30'000};

// An unset variable in `-d "$LOGS"` must not lead to some other directory.
Path parse_directory(const std::string& text) {
  if (text.empty()) fail(Fault::usage, "the directory's name is empty");
  return Path(text);
}

}  // namespace

Context::Context(const Arguments& arguments, Output& out, Console& console)
    : given_directory_(arguments.parsed("dir", parse_directory)),
      lock_timeout_(
          arguments.parsed("lock-timeout", parse_duration).value_or(default_lock_timeout)),
      out_(out),
      console_(console),
      terminal_(out.descriptor()) {
  if (arguments.has("quiet")) console.be_quiet();
}

Path Context::directory_path() const {
  if (given_directory_) return *given_directory_;
  const auto path_in = [](const char* name) {
    return Path(std::string(environment_variable(name)));
  };
  if (Path chosen = path_in("BARK_DIR"); !chosen.empty()) return chosen;
  // The XDG specification has a relative path ignored.
  if (const Path data = path_in("XDG_DATA_HOME"); data.is_absolute()) return data / "bark";
  if (const Path home = path_in("HOME"); !home.empty()) return home / ".local/share/bark";
  fail(Fault::usage, "no log directory, as $HOME is not set; give -d DIR or set $BARK_DIR");
}

LogDirectory Context::log_directory() { return {directory_path(), lock_timeout_, console_}; }

void Context::make_way_for_output() {
  if (terminal_.is_present()) console_.end_progress();
}

bool Context::can_ask() const {
  return console_.terminal().is_present() && Terminal(STDIN_FILENO).is_present();
}

bool Context::confirm(std::string_view question) {
  if (!can_ask()) return false;
  out_.flush();
  console_.prompt(format("{} [y/N]", question));
  std::string answer;
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n') answer += byte;
  return byte == '\n' &&
         (strcasecmp(answer.c_str(), "y") == 0 || strcasecmp(answer.c_str(), "yes") == 0);
}

}  // namespace bark
