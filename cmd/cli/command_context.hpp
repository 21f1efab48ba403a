#pragma once

#include <optional>
#include <string_view>

#include "base/ids.hpp"
#include "cli/console.hpp"
#include "cli/terminal.hpp"
#include "fs/path.hpp"
#include "process/output.hpp"
#include "topic/log_directory.hpp"

namespace bark {

class Arguments;

// A command's surroundings: the options of every command, and the standard streams.
class CommandContext {
 public:
  // `out` is stdout, which main flushes at the end and before an error.
  CommandContext(const Arguments& arguments, Output& out, Console& console);

  // From -d, $BARK_DIR, $XDG_DATA_HOME or $HOME. It may not exist.
  [[nodiscard]] Path directory_path() const;
  [[nodiscard]] LogDirectory log_directory();
  // For a command that goes through all topics or groups, and so would succeed on none. It warns if
  // -d or $BARK_DIR names a directory that does not exist.
  [[nodiscard]] LogDirectory log_directory_to_list();
  [[nodiscard]] const Context& library() const { return library_; }
  [[nodiscard]] Path path(std::string text) const { return library_.path(std::move(text)); }

  [[nodiscard]] Reporter& reporter() { return console_; }
  [[nodiscard]] Output& out() { return out_; }
  // Stdout's: whether there is one, its width and its colours.
  [[nodiscard]] const Terminal& terminal() const { return terminal_; }
  // Call before flushing stdout. If that is a terminal, the progress bar goes for good.
  void make_way_for_output();
  // No progress bar from here on.
  void end_progress() { console_.end_progress(); }

  // Whether there is a person to ask: stdin and stderr are both terminals.
  [[nodiscard]] bool can_ask() const;
  // Asks, adding "[y/N]". False at once if there is nobody to ask.
  [[nodiscard]] bool confirm(std::string_view question);

 private:
  // From -d or $BARK_DIR.
  [[nodiscard]] std::optional<std::string> chosen_directory() const;

  std::optional<std::string> given_directory_;
  Context library_;
  Output& out_;
  Console& console_;
  Terminal terminal_;
};

}  // namespace bark
