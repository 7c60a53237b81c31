#include "storage/network/secrets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "storage/network/url.h"
#include "value/error.h"

namespace pqflow {
namespace {

// Hiding anything shorter would garble messages, and show where the secret's letters are.
constexpr size_t kShortestHidden = 6;
constexpr size_t kMaxOutputBytes = size_t{1} << 20;
constexpr std::chrono::seconds kCommandTime{120};

// False if it takes too long or is too much.
bool ReadToEnd(int descriptor, std::string& output) {
  const auto deadline = std::chrono::steady_clock::now() + kCommandTime;
  std::array<char, 4096> bytes{};
  while (output.size() <= kMaxOutputBytes && std::chrono::steady_clock::now() < deadline) {
    pollfd ready{.fd = descriptor, .events = POLLIN};
    if (poll(&ready, 1, 1000) <= 0) continue;
    const ssize_t count = read(descriptor, bytes.data(), bytes.size());
    if (count == 0) return true;
    if (count > 0) output.append(bytes.data(), count);
  }
  return false;
}

// The command keeps our standard error, where it tells the user what it needs.
Outcome<std::string> OutputOf(std::vector<std::string> command) {
  const auto failure = [&](std::string_view what) {
    return Error("DataSource.Error", Format("the command '{}' {}", command[0], what));
  };
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failure("could not be started");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int cause = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  const bool ended = cause == 0 && ReadToEnd(ends[0], output);
  close(ends[0]);
  if (cause != 0) return failure(Format("could not be started ({})", std::generic_category().message(cause)));

  if (!ended) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (!ended) return failure(Format("ran for {} seconds, or printed over 1 MB", kCommandTime.count()));
  if (status != 0) return failure("failed");
  if (absl::StripAsciiWhitespace(output).empty()) return failure("printed nothing");
  return output;
}

}  // namespace

std::string Secrets::Read(const SecretSource& source, std::string_view address) {
  const auto missing = [&](std::string_view cause, std::string hint) {
    return Fault{Error(kMissingCredentialReason, Format("There is no secret for '{}': {}.", address, cause))
                     .WithHint(std::move(hint))};
  };
  std::string secret;
  if (source.provider) {
    secret = source.provider();
  } else if (source.command.empty()) {
    secret = EnvironmentVariable(source.variable.c_str());
  } else {
    const Outcome<std::string> output = OutputOf(source.command);
    if (!output.ok())
      throw missing(output.error()->message.AsString(), "Run it by hand to see what it needs.");
    secret = *output;
  }
  absl::StripAsciiWhitespace(&secret);
  if (secret.empty()) {
    throw missing(Format("the environment variable {} is not set", source.variable),
                  "Set it, or name another in the connection's secret-env.");
  }
  Add(secret);
  return secret;
}

void Secrets::Add(std::string_view secret) {
  if (secret.size() < kShortestHidden) return;
  const std::scoped_lock lock(mutex_);
  known_.insert({std::string(secret), PercentEncode(secret), PercentDecode(secret)});
}

void Secrets::AddQuery(std::string_view query) {
  for (const std::string_view pair : absl::StrSplit(query, '&')) Add(pair.substr(pair.find('=') + 1));
}

std::string Secrets::Redact(std::string text) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<std::string_view, std::string_view>> replacements;
  replacements.reserve(known_.size());
  for (const std::string& secret : known_) replacements.emplace_back(secret, "***");
  absl::StrReplaceAll(replacements, &text);
  return text;
}

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace pqflow
