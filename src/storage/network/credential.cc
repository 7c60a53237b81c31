#include "storage/network/credential.h"

#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <ctime>

namespace pqflow {
namespace {

constexpr int64_t kRenewalMarginSeconds = 300;
constexpr std::string_view kBearer = "Bearer ";

template <class Work>
auto UnlessFailedBefore(Error& failure, Work work) {
  if (failure) throw Fault{failure};
  try {
    return work();
  } catch (const Fault& fault) {
    failure = fault.error;
    throw;
  }
}

void SetHeader(HttpRequest& request, const std::string& name, std::string value) {
  RemoveHeader(request.headers, name);
  request.headers.emplace_back(name, std::move(value));
}

}  // namespace

const std::string& Credential::Secret() {
  const std::scoped_lock lock(secret_mutex_);
  if (secret_.empty() && connection_.secret.given()) {
    secret_ = UnlessFailedBefore(secret_failure_,
                                 [&] { return secrets_.Read(connection_.secret, connection_.address); });
  }
  return secret_;
}

bool Credential::UsesTokens() const {
  using enum CredentialKind;
  return connection_.kind == kBearer || connection_.kind == kServicePrincipal ||
         connection_.kind == kManagedIdentity;
}

std::string Credential::BearerToken(const std::string& scope) {
  const std::string& wanted = connection_.scope.empty() ? scope : connection_.scope;
  const std::scoped_lock lock(token_mutex_);
  Held& held = tokens_[connection_.kind == CredentialKind::kBearer ? "" : wanted];
  const int64_t now = std::time(nullptr);
  if (now < held.renew_at) return held.text;
  const Token token = UnlessFailedBefore(token_failure_, [&] { return NewToken(wanted); });
  secrets_.Add(token.text);
  // A source may hand out the same token until its very end, and must not be asked for every request.
  const int64_t life = token.expires - now;
  held = {token.text, std::max(token.expires - std::min(kRenewalMarginSeconds, life / 2), now + 1)};
  return held.text;
}

bool Credential::Discard(std::string_view token) {
  const std::scoped_lock lock(token_mutex_);
  std::erase_if(tokens_, [&](const auto& entry) { return entry.second.text == token; });
  return connection_.kind != CredentialKind::kBearer || connection_.secret.renewable();
}

Token Credential::NewToken(const std::string& scope) {
  if (connection_.kind == CredentialKind::kServicePrincipal) {
    return SignInAsServicePrincipal(http_, connection_, Secret(), scope);
  }
  if (connection_.kind == CredentialKind::kManagedIdentity) {
    return SignInAsManagedIdentity(http_, secrets_, connection_, scope);
  }
  Token token = ParseToken(secrets_.Read(connection_.secret, connection_.address));
  if (!token.text.empty()) return token;
  throw Fault{
      Error(kMissingCredentialReason, Format("The secret for '{}' holds no token.", connection_.address))
          .WithHint("Give the token alone, or JSON with accessToken or access_token.")};
}

void CredentialSigner::Sign(HttpRequest& request) {
  const Connection& connection = credential_.connection();
  if (connection.only_reads && request.method != "GET" && request.method != "HEAD") {
    throw Fault{Error("DataSource.Error", Format("This run may only read from '{}'.", connection.address))
                    .WithHint(*connection.only_reads)};
  }
  if (credential_.UsesTokens()) {
    SetHeader(request, "Authorization", std::string(kBearer) + credential_.BearerToken(scope_));
  } else if (connection.kind == CredentialKind::kBasic) {
    const std::string pair = absl::Base64Escape(connection.user + ':' + credential_.Secret());
    secrets_.Add(pair);
    SetHeader(request, "Authorization", "Basic " + pair);
  } else if (connection.kind == CredentialKind::kSas) {
    const std::string& sas = credential_.Secret();
    const std::string_view query = std::string_view(sas).substr(sas.find('?') + 1);
    secrets_.AddQuery(query);
    request.url.AddQuery(query);
  } else if (connection.kind == CredentialKind::kApiKey) {
    const std::string& parameter = connection.parameter.empty() ? request.api_key_name : connection.parameter;
    if (!connection.header.empty()) {
      SetHeader(request, connection.header, credential_.Secret());
    } else if (!parameter.empty()) {
      request.url.AddParameter(parameter, credential_.Secret());
    }
  }
}

bool CredentialSigner::Renew(const HttpRequest& refused) {
  const std::string_view sent = FindHeader(refused.headers, "Authorization").value_or("");
  return credential_.UsesTokens() && credential_.Discard(absl::StripPrefix(sent, kBearer));
}

}  // namespace pqflow
