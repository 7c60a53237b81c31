#include "storage/network/transport.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <curl/curl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <memory>

#include "storage/network/secrets.h"
#include "value/error.h"

namespace pqflow {
namespace {

using Clock = std::chrono::steady_clock;

constexpr long kReceiveBytes = 512 << 10;
constexpr long kSendBytes = 1 << 20;
constexpr double kMaxConnectSeconds = 20;

// The path that libcurl was built with is right only on the machine that built it.
const std::string& CertificateBundle() {
  static const std::string path = []() -> std::string {
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
      if (std::string given = EnvironmentVariable(name); !given.empty()) return given;
    }
    for (const char* usual : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                              "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
                              "/etc/ssl/cert.pem"}) {
      if (access(usual, R_OK) == 0) return usual;
    }
    return {};
  }();
  return path;
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList ListHeaders(const HttpRequest& request) {
  HeaderList list(nullptr, curl_slist_free_all);
  const auto add = [&](const std::string& line) {
    list.reset(curl_slist_append(list.release(), line.c_str()));
  };
  const auto in_name = [](char c) { return absl::ascii_isgraph(c) && std::strchr(":;,\"()/", c) == nullptr; };
  const auto is_control = [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; };
  for (const auto& [name, value] : request.headers) {
    const bool bad_name = name.empty() || !std::all_of(name.begin(), name.end(), in_name);
    if (bad_name || std::any_of(value.begin(), value.end(), is_control)) {
      throw Fault{Error("DataSource.Error",
                        Format("We cannot send a request to '{}': {} holds a line break or another character "
                               "that HTTP forbids.",
                               request.url.Shown(), bad_name ? "a header's name" : "the header " + name))};
    }
    if (request.decompress && absl::EqualsIgnoreCase(name, "Accept-Encoding")) continue;
    add(value.empty() ? name + ';' : Format("{}: {}", name, value));
  }
  if (request.decompress) add("Accept-Encoding: gzip");
  // An empty line of this form keeps out a header that libcurl would add.
  add("Expect:");
  if (!FindHeader(request.headers, "Content-Type")) add("Content-Type:");
  return list;
}

class Transfer {
 public:
  Transfer(CURL* handle, const HttpRequest& request, const std::function<bool()>& stopping)
      : handle_(handle), request_(request), stopping_(stopping), headers_(ListHeaders(request)) {}

  HttpAttempt Run() {
    Prepare();
    const CURLcode code = curl_easy_perform(handle_);
    if (code != CURLE_OK) return Failure(code);
    curl_header* encoding = nullptr;
    if (request_.decompress && size_ > 0 &&
        curl_easy_header(handle_, "Content-Encoding", 0, CURLH_HEADER, -1, &encoding) == CURLHE_OK) {
      if (std::optional<HttpAttempt> failure = Decode(absl::AsciiStrToLower(encoding->value)))
        return *failure;
    }
    long status = 0;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
    if (!body_) body_ = Make<Buffer>(0);
    if (size_ != body_->size()) body_->Resize(size_);
    HttpAttempt attempt{.response = {.status = static_cast<int>(status), .body = std::move(body_)}};
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(handle_, CURLH_HEADER, -1, header));) {
      attempt.response.headers.emplace_back(header->name, header->value);
    }
    return attempt;
  }

 private:
  template <class T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(handle_, option, value);
  }

  void Prepare() {
    curl_easy_reset(handle_);
    Set(CURLOPT_URL, request_.url.Text().c_str());
    Set(CURLOPT_PATH_AS_IS, 1L);
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_USERAGENT, "pqflow");
    Set(CURLOPT_HTTPHEADER, headers_.get());
    Set(CURLOPT_ERRORBUFFER, detail_.data());
    Set(CURLOPT_BUFFERSIZE, kReceiveBytes);
    Set(CURLOPT_UPLOAD_BUFFERSIZE, kSendBytes);
    Set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(1000 * std::min(kMaxConnectSeconds, timeout_.count())));
    if (!CertificateBundle().empty()) Set(CURLOPT_CAINFO, CertificateBundle().c_str());
    if (request_.direct) Set(CURLOPT_PROXY, "");
    // libcurl sends a request again by itself if a kept connection turns out to be dead.
    if (!request_.repeatable.value_or(false)) Set(CURLOPT_FRESH_CONNECT, 1L);

    const std::string& method = request_.method;
    if (method == "HEAD") Set(CURLOPT_NOBODY, 1L);
    if (!request_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
      Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      Set(CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.data());
    }
    Set(CURLOPT_CUSTOMREQUEST, method.c_str());

    Set(CURLOPT_WRITEDATA, this);
    Set(
        CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t count, void* self) {
          return static_cast<Transfer*>(self)->Receive(bytes, count) ? count : size_t{CURL_WRITEFUNC_ERROR};
        });
    Set(CURLOPT_NOPROGRESS, 0L);
    Set(CURLOPT_XFERINFODATA, this);
    Set(
        CURLOPT_XFERINFOFUNCTION,
        +[](void* self, curl_off_t, curl_off_t received, curl_off_t, curl_off_t sent) {
          return static_cast<Transfer*>(self)->GoesOn(received + sent) ? 0 : 1;
        });
  }

  bool Receive(const char* bytes, size_t count) noexcept try {
    curl_off_t stated = 0;
    if (!body_) curl_easy_getinfo(handle_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &stated);
    const size_t needed = std::max<size_t>(size_ + count, std::max<curl_off_t>(stated, 0));
    if (needed > request_.max_bytes) return false;
    if (!body_) body_ = Make<Buffer>(needed);
    if (needed > body_->size()) body_->Resize(std::min(2 * needed, request_.max_bytes));
    std::memcpy(body_->data() + size_, bytes, count);
    size_ += count;
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  // libcurl's own decoding takes a stream that breaks off for a whole one.
  std::optional<HttpAttempt> Decode(const std::string& encoding) {
    using enum HttpAttempt::Result;
    if (encoding.empty() || encoding == "identity") return std::nullopt;
    if (encoding != "gzip" && encoding != "x-gzip" && encoding != "deflate")
      return HttpAttempt{kHopeless, {}, Format("the reply has the encoding '{}', and not gzip", encoding)};
    const Ref<Buffer> packed = std::exchange(body_, Make<Buffer>(0));
    z_stream stream{.next_in = packed->As<Bytef>(), .avail_in = static_cast<uInt>(std::exchange(size_, 0))};
    constexpr int kGzipOrZlib = MAX_WBITS + 32;
    if (inflateInit2(&stream, kGzipOrZlib) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> open(&stream, inflateEnd);
    Buffer part(kReceiveBytes);
    for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in > 0;) {
      if (status == Z_STREAM_END) inflateReset(&stream);
      stream.next_out = part.As<Bytef>();
      stream.avail_out = part.size();
      status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END)
        return HttpAttempt{kBroken, {}, "the compressed reply is cut short or damaged"};
      if (!Receive(part.data(), part.size() - stream.avail_out)) return Failure(CURLE_WRITE_ERROR);
    }
    return std::nullopt;
  }

  bool GoesOn(curl_off_t moved) {
    const Clock::time_point now = Clock::now();
    if (std::exchange(moved_, moved) != moved) last_moved_ = now;
    return now - last_moved_ < timeout_ && !stopping_();
  }

  HttpAttempt Failure(CURLcode code) const {
    using enum HttpAttempt::Result;
    const std::string cause = detail_[0] != '\0' ? detail_.data() : curl_easy_strerror(code);
    switch (code) {
      case CURLE_PEER_FAILED_VERIFICATION:
      case CURLE_SSL_CACERT_BADFILE:
        return {
            kHopeless,
            {},
            Format("its certificate could not be verified ({})", cause),
            Format("This is not about credentials. If your network has a certificate authority of its own, "
                   "set SSL_CERT_FILE to a bundle that includes it. The bundle in use is '{}'.",
                   CertificateBundle())};
      case CURLE_WRITE_ERROR:
        return {kHopeless, {}, Format("the reply is over the limit of {} MB", request_.max_bytes >> 20)};
      case CURLE_URL_MALFORMAT:
      case CURLE_UNSUPPORTED_PROTOCOL:
        return {kHopeless, {}, cause};
      case CURLE_ABORTED_BY_CALLBACK:
        return {kBroken,
                {},
                Format("nothing came for {} seconds", timeout_.count()),
                "If the server is only slow, raise `request-timeout` in pqflow.toml."};
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_RESOLVE_PROXY:
      case CURLE_COULDNT_CONNECT:
      case CURLE_SSL_CONNECT_ERROR:
      case CURLE_OPERATION_TIMEDOUT:  // The only time limit that libcurl has is on connecting.
        return {kUnreachable, {}, cause, "Check the address, and that this machine can reach it."};
      default:
        return {kBroken, {}, cause};
    }
  }

  CURL* handle_;
  const HttpRequest& request_;
  const std::function<bool()>& stopping_;
  const HeaderList headers_;
  const std::chrono::duration<double> timeout_{request_.timeout_seconds.value_or(0)};
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Ref<Buffer> body_;
  size_t size_ = 0;
  curl_off_t moved_ = 0;
  Clock::time_point last_moved_ = Clock::now();
};

}  // namespace

Transport::~Transport() {
  for (CURL* handle : idle_handles_) curl_easy_cleanup(handle);
}

void* Transport::TakeHandle() {
  const std::scoped_lock lock(mutex_);
  if (idle_handles_.empty()) return curl_easy_init();
  CURL* handle = idle_handles_.back();
  idle_handles_.pop_back();
  return handle;
}

HttpAttempt Transport::Try(const HttpRequest& request, const std::function<bool()>& stopping) {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(TakeHandle(), curl_easy_cleanup);
  if (!handle) throw std::bad_alloc();
  HttpAttempt attempt = Transfer(handle.get(), request, stopping).Run();
  curl_easy_reset(handle.get());  // It must not keep pointers into the transfer.
  const std::scoped_lock lock(mutex_);
  idle_handles_.push_back(handle.release());
  return attempt;
}

}  // namespace pqflow
