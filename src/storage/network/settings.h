// storage/network/settings.h: what the user has said about the network. It names secrets, and holds none.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace pqflow {

enum class CredentialKind : uint8_t {
  kAnonymous,
  kAccountKey,
  kSas,
  kConnectionString,
  kBearer,
  kServicePrincipal,
  kManagedIdentity,
  kBasic,
  kApiKey,
  kAwsKey,
};

// At most one is set.
struct SecretSource {
  std::string variable;
  std::vector<std::string> command;  // A program and its arguments; no shell reads them.
  std::function<std::string()>
      provider;  // A front end's own. Any thread may call it, and it may throw a Fault.

  bool given() const { return !variable.empty() || renewable(); }
  bool renewable() const { return !command.empty() || provider; }
};

// How to reach the addresses that start with `address`.
struct Connection {
  std::string address;
  CredentialKind kind = CredentialKind::kAnonymous;
  SecretSource secret;
  std::string endpoint;  // Where the service is, if that is not its usual place.

  std::string user;       // kBasic.
  std::string header;     // kApiKey: where the key goes,
  std::string parameter;  // or else here.
  std::string account;    // Azure storage, if the address does not name it.
  std::string region;     // S3.
  std::string access_key_id;
  std::string tenant, client_id, scope;
  std::string authority;  // Where tokens come from, if that is not their usual place.
  bool single_writer = false;
  // If set, the credential signs only requests that read, and this is the hint for any other.
  std::optional<std::string> only_reads;
};

struct NetworkSettings {
  std::vector<std::string> allowed_hosts;  // HOST, HOST:PORT or *.DOMAIN.
  std::vector<Connection> connections;
  std::optional<int> timeout_seconds;  // How long a request may go without a byte moving.
  std::optional<int> retries;
  bool offline = false;  // For `pqflow check`: a request is signed, and then a Fault with kOfflineReason.
};

}  // namespace pqflow
