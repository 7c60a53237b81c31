// storage/network/http.h: HTTP requests and replies. Network (network.h) sends them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/network/url.h"
#include "value/buffer.h"

namespace pqflow {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// Names match in any letter case.
std::optional<std::string_view> FindHeader(const HttpHeaders& headers, std::string_view name);
void RemoveHeader(HttpHeaders& headers, std::string_view name);

struct HttpRequest {
  std::string method = "GET";
  Url url;
  HttpHeaders headers;    // One that holds a line break is refused.
  std::string_view body;  // It must last until the reply.

  // Whether sending it twice does no harm. If unset, all but POST and PATCH may be repeated. Otherwise it is
  // sent again only if no connection was made.
  std::optional<bool> repeatable;
  std::vector<int> final_statuses;    // Returned at once, though they would usually be retried.
  std::vector<int> retried_statuses;  // Besides 408, 429, 500, 502, 503 and 504.
  std::optional<double> timeout_seconds;
  int default_timeout_seconds = 100;  // If the settings give none either.
  bool decompress = false;            // Ask for gzip, and decode it.
  bool direct = false;                // Use no proxy, whatever the environment says.
  bool anonymous = false;             // Add no credential, as for an address that carries its own.
  std::string api_key_name;           // The parameter for an API key whose connection names no place for it.
  size_t max_bytes = size_t{2} << 30;
};

struct HttpResponse {
  int status = 0;
  HttpHeaders headers;
  Ref<Buffer> body;  // Never null, and as long as its Content-Length said.
  Url url;           // After redirects, and without any credential.

  bool ok() const { return status >= 200 && status < 300; }
  std::optional<std::string_view> Header(std::string_view name) const { return FindHeader(headers, name); }
};

// The reason of the Fault for a request that may have taken effect, though no reply said so.
inline constexpr std::string_view kNoReplyReason = "DataSource.NoReply";
inline constexpr std::string_view kOfflineReason = "DataSource.Offline";

}  // namespace pqflow
