// storage/remote/sdk_call.h: one call into a cloud SDK, on this thread.
//
// The SDKs word and sign requests and parse replies. They send nothing themselves: their transports hand each
// request to the current call, so that storage has the same time-outs, retries and redaction as everything
// else, and outside a call an SDK cannot reach the network at all.
#pragma once

#include <exception>

#include "storage/network/network.h"
#include "storage/remote/object_service.h"
#include "value/per_thread.h"

namespace pqflow {

// The service that an SDK's requests go to.
struct SdkRoute {
  Network& network;
  std::shared_ptr<Signer> signer;  // For the credentials that the SDK does not apply itself.
  std::string access_hint;         // What to do when access is refused.
};

class SdkCall {
 public:
  explicit SdkCall(const SdkRoute& route) : route_(route) { current_ = this; }
  SdkCall(const SdkCall&) = delete;
  ~SdkCall() { current_ = nullptr; }

  // For an SDK's transport. `target` is the encoded path and query. Null if no reply came.
  static const HttpResponse* Send(std::string method, const std::string& origin, std::string_view target,
                                  HttpHeaders headers,
                                  const std::function<std::string()>& read_body) noexcept;

  // Throws why there was no reply, if there was none.
  const HttpResponse& response() const;
  bool Answered(std::initializer_list<int> statuses) const;
  // For a reply that the SDK did not accept.
  Fault Refusal() const;
  // From the reply to a ranged read, with no copy of the bytes.
  ObjectRange Range() const;

  std::optional<std::string_view> body;  // What the SDK is sending, which saves copying it out of a stream.
  std::vector<int> retried_statuses;

 private:
  static inline constinit PQFLOW_THREAD_LOCAL SdkCall* current_ = nullptr;

  const SdkRoute& route_;
  std::optional<HttpResponse> response_;
  std::exception_ptr failure_;
};

// Listings leave out the quotes that headers have.
std::string QuotedETag(std::string_view tag);
// The bucket or container, and the rest.
std::pair<std::string, std::string> SplitKey(const std::string& key);
FileInfo DatedFile(std::string name, int64_t size, int64_t created_seconds, int64_t modified_seconds);

}  // namespace pqflow
