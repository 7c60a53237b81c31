// storage/network/http_client.h: a request, tried again until it gets a lasting answer. Any thread may call
// it.
//
// It checks no host and follows no redirect, so it is only for addresses that the user's settings give. An
// address that a definition or a server gives goes through Network::Send.
#pragma once

#include <atomic>

#include "storage/network/secrets.h"
#include "storage/network/transport.h"
#include "value/error.h"

namespace pqflow {

// Signs each attempt afresh, since a token may expire between two.
class Signer {
 public:
  virtual ~Signer() = default;
  virtual void Sign(HttpRequest& request) = 0;
  // After the server refused what Sign made. True if signing again may help.
  virtual bool Renew(const HttpRequest& refused) = 0;
};

class HttpClient {
 public:
  HttpClient(const NetworkSettings& settings, const Secrets& secrets, const std::atomic<bool>* cancelled);

  // A reply of any status, but for those that are retried. Throws a Fault when the attempts run out.
  HttpResponse Exchange(const HttpRequest& request, Signer* signer = nullptr);
  // Such as "status 403 (AuthorizationFailure: ...)", with no secret in it.
  std::string Describe(const HttpResponse& response) const;
  bool offline() const { return offline_; }
  // Ends the requests under way, and any later ones.
  void Close() { closed_ = true; }

 private:
  std::string Redact(std::string text, const Url& url) const;

  const std::optional<int> timeout_seconds_;
  const int retries_;
  const bool offline_;
  const Secrets& secrets_;
  const std::atomic<bool>* const cancelled_;
  std::atomic<bool> closed_ = false;
  Transport transport_;
};

}  // namespace pqflow
