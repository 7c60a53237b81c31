#include "storage/network/http_client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <curl/curl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <thread>

namespace pqflow {
namespace {

constexpr int kDefaultRetries = 9;
// A wrong address is likelier than an outage, and its user is waiting.
constexpr int kRetriesIfUnreachable = 3;
constexpr double kFirstPauseSeconds = 0.1;
constexpr double kMaxPauseSeconds = 15;
constexpr double kMaxRetryAfterSeconds = 300;
constexpr size_t kMaxQuotedBytes = 300;

bool Has(const std::vector<int>& statuses, int status) { return std::ranges::contains(statuses, status); }

bool IsPassing(const HttpRequest& request, int status) {
  return !Has(request.final_statuses, status) &&
         (Has({408, 429, 500, 502, 503, 504}, status) || Has(request.retried_statuses, status));
}

// Azure storage answers 403 to an expired token under older versions of its API.
bool RefusesCredential(const HttpResponse& response) {
  return response.status == 401 || response.Header("x-ms-error-code") == "AuthenticationFailed";
}

// Zero if the server names no time.
double RetryAfter(const HttpResponse& response) {
  const std::string text(response.Header("Retry-After").value_or(""));
  if (uint32_t seconds = 0; absl::SimpleAtoi(text, &seconds)) return seconds;
  return std::max(0.0, std::difftime(curl_getdate(text.c_str(), nullptr), std::time(nullptr)));
}

// From half of the step to all of it, so that requests which failed together do not return together.
double BackOff(int retries) {
  const auto noise = std::chrono::steady_clock::now().time_since_epoch().count() % 1009;
  return std::min(std::ldexp(kFirstPauseSeconds, retries), kMaxPauseSeconds) *
         (0.5 + static_cast<double>(noise) / 2018);
}

// On one line of ASCII, with markup left out.
std::string Excerpt(std::string_view body) {
  std::string text;
  bool in_tag = false;
  for (const char c : body) {
    in_tag = in_tag || c == '<';
    text += in_tag || !absl::ascii_isprint(c) ? ' ' : c;
    in_tag = in_tag && c != '>';
  }
  absl::RemoveExtraAsciiWhitespace(&text);
  return Format("{:.{}}{}", text, kMaxQuotedBytes, text.size() > kMaxQuotedBytes ? "..." : "");
}

void Pause(double seconds, const std::function<bool()>& stopping) {
  using Seconds = std::chrono::duration<double>;
  const auto end = std::chrono::steady_clock::now() + Seconds(seconds);
  while (!stopping()) {
    const Seconds left = end - std::chrono::steady_clock::now();
    if (left.count() <= 0) return;
    std::this_thread::sleep_for(std::min(left, Seconds(0.05)));
  }
  throw Fault{Error(kNoReplyReason, "The run was cancelled.")};
}

}  // namespace

HttpClient::HttpClient(const NetworkSettings& settings, const Secrets& secrets,
                       const std::atomic<bool>* cancelled)
    : timeout_seconds_(settings.timeout_seconds),
      retries_(settings.retries.value_or(kDefaultRetries)),
      offline_(settings.offline),
      secrets_(secrets),
      cancelled_(cancelled) {}

HttpResponse HttpClient::Exchange(const HttpRequest& request, Signer* signer) {
  using enum HttpAttempt::Result;
  const bool repeatable = request.repeatable.value_or(request.method != "POST" && request.method != "PATCH");
  // A cancelled run still removes what it has written.
  const std::function<bool()> stopping = [&] {
    return closed_ || (cancelled_ != nullptr && *cancelled_ && request.method != "DELETE");
  };
  bool renewed = false;
  bool may_have_acted = false;
  for (int retries = 0;;) {
    Pause(0, stopping);
    HttpRequest sent = request;
    sent.repeatable = repeatable;
    sent.timeout_seconds =
        request.timeout_seconds.value_or(timeout_seconds_.value_or(request.default_timeout_seconds));
    if (signer != nullptr) signer->Sign(sent);
    if (offline_) throw Fault{Error(kOfflineReason, "No request is sent during a check.")};
    HttpAttempt attempt = transport_.Try(sent, stopping);
    HttpResponse& response = attempt.response;
    response.url = request.url;

    if (attempt.result == kReplied) {
      // A request that was refused at the door did nothing, so even a POST may go again.
      if (signer != nullptr && !renewed && RefusesCredential(response) && signer->Renew(sent)) {
        renewed = true;
        continue;
      }
      if (!IsPassing(request, response.status)) return std::move(response);
      renewed = false;
      attempt.cause = Describe(response);
    }
    may_have_acted = may_have_acted || attempt.result == kBroken || response.status >= 500;
    const double asked = RetryAfter(response);
    const int allowed =
        attempt.result == kUnreachable && !may_have_acted ? std::min(retries_, kRetriesIfUnreachable)
        : repeatable && attempt.result != kHopeless && asked <= kMaxRetryAfterSeconds ? retries_
                                                                                      : 0;
    if (retries < allowed && !stopping()) {
      Pause(std::max(asked, BackOff(retries++)), stopping);
      continue;
    }
    if (stopping()) attempt = {.cause = "the run was cancelled"};
    if (asked > kMaxRetryAfterSeconds)
      attempt.hint = Format("The server asks for a wait of {} seconds.", asked);
    const bool reads = request.method == "GET" || request.method == "HEAD";
    throw Fault{Error(may_have_acted && !reads ? kNoReplyReason : "DataSource.Error",
                      Format("The {} request to '{}' failed{}: {}.", request.method, request.url.Shown(),
                             retries == 0 ? "" : Format(" {} times", retries + 1),
                             Redact(attempt.cause, request.url)))
                    .WithHint(attempt.hint)};
  }
}

std::string HttpClient::Describe(const HttpResponse& response) const {
  // Cutting the text first could leave half of a secret.
  constexpr size_t kMaxExaminedBytes = size_t{64} << 10;
  std::string said =
      Excerpt(Redact(std::string(response.body->view().substr(0, kMaxExaminedBytes)), response.url));
  if (said.empty()) said = Excerpt(response.Header("x-ms-error-code").value_or(""));
  return Format("status {}{}", response.status, said.empty() ? "" : Format(" ({})", said));
}

// Servers quote the request back, with whatever a definition put in its query.
std::string HttpClient::Redact(std::string text, const Url& url) const {
  Secrets in_query;
  in_query.AddQuery(url.query);
  return in_query.Redact(secrets_.Redact(std::move(text)));
}

}  // namespace pqflow
