#include "maintaining.hpp"

#include <fstream>

#include "base/units.hpp"
#include "json/schema.hpp"
#include "stream/directory_source.hpp"
#include "stream/selection.hpp"

namespace bark {

JobMode mode_of(const Arguments& arguments) {
  return arguments.has("dry-run") ? JobMode::dry_run : JobMode::apply;
}

std::vector<std::string> topics_to_maintain(const std::vector<std::string>& patterns,
                                            const LogDirectory& directory) {
  directory.check_writable();
  if (patterns.empty()) return Topic::names_in(directory);
  const auto source = open_directory_source(directory, ReadLevel::written);
  return Selection{patterns}.topics_in(*source, IfMissing::fail);
}

void require_consent(const Arguments& arguments, Context& context, const std::string& deed) {
  if (arguments.has("yes")) return;
  if (!context.can_ask()) {
    fail(Fault::failure, "will not {} without --yes, as it cannot be undone", deed);
  }
  if (!context.confirm(deed + "?")) fail(Fault::failure, "nothing was changed");
}

void Chores::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (failure_) return context_.reporter().warn(error.what());
    failure_ = error;
  }
}

void Chores::finish(const std::function<void()>& print) {
  try {
    print();
  } catch (const Error&) {
    if (!failure_) throw;
  }
  if (failure_) throw Error(*failure_);
}

void Chores::finish(Form form, std::span<const Column> columns) {
  finish([&] {
    Table table(context_, form, columns);
    for (Row& row : rows_) table.add(std::move(row));
    table.finish();
  });
}

void Chores::finish_quietly(const Arguments& arguments, std::span<const Column> columns) {
  const bool is_watched = context_.terminal().is_present() && !arguments.has("quiet");
  if (!is_watched && !arguments.has("dry-run") && !arguments.has("json")) rows_.clear();
  finish(form_of(arguments), columns);
}

// As a stream, since it may be a pipe.
std::string read_schema_file(const std::string& name) {
  std::ifstream file(name == "-" ? "/dev/stdin" : name, std::ios::binary);
  std::string text(max_schema_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) fail_system(errno, "cannot read the schema {}", quote(name));
  text.resize(file.gcount());
  if (std::ssize(text) > max_schema_bytes) {
    fail(Fault::bad_input, "the schema {} is over the limit of {}", quote(name),
         format_size(max_schema_bytes));
  }
  try {
    static_cast<void>(Schema::compile(text));
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", name == "-" ? "stdin" : printable(name), error.what());
  }
  return text;
}

}  // namespace bark
