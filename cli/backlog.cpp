#include "backlog.hpp"

#include "error.hpp"
#include "tuning.hpp"

#include <unistd.h>

#include <cstdlib>

namespace cli {

void Backlog::add(std::string_view line) {
  latest_ += line;
  if (latest_.size() < tuning::most_backlog_bytes) return;
  if (!earlier_.is_open()) open();
  if (!(earlier_ << latest_ << std::flush)) fail();
  latest_.clear();
}

void Backlog::drain(const std::function<void(std::string_view)>& take) {
  if (earlier_.is_open()) {
    earlier_.seekg(0);
    for (std::string line; std::getline(earlier_, line);) take(line);
    if (!earlier_.eof()) fail();
    earlier_.close();
  }
  for (std::string_view rest = latest_; !rest.empty();) {
    const std::size_t length = rest.find('\n');
    take(rest.substr(0, length));
    rest.remove_prefix(length + 1);
  }
  latest_.clear();
}

/// std::tmpfile would ignore TMPDIR.
void Backlog::open() {
  const char* const chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe)
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder_ + "/specwave-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) fail();
  close(descriptor);
  earlier_.open(path);
  unlink(path.c_str());
}

void Backlog::fail() const {
  const std::string cause = errno_message();
  throw Error("a temporary file in " + folder_ + ": " + cause + "; TMPDIR chooses the folder");
}

}  // namespace cli
