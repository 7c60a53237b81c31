#include "server/serve.h"

#include <absl/strings/str_replace.h>
#include <httplib.h>
#include <sys/random.h>

#include <future>
#include <system_error>

#include "server/page.h"
#include "value/format.h"

namespace pqflow::server {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::chrono::milliseconds kPatience{10};
constexpr size_t kMostRequestBytes = size_t{256} << 20;

// CodeMirror writes its own style sheets.
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; font-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string RandomToken() {
  std::array<uint64_t, 3> bits{};
  if (getrandom(bits.data(), sizeof bits, 0) != sizeof bits)
    throw std::system_error(errno, std::generic_category(), "cannot make a token");
  return Format("{:016x}{:016x}{:016x}", bits[0], bits[1], bits[2]);
}

// In a time that does not tell how much of it was right.
bool IsToken(const std::string& given, const std::string& token) {
  if (given.size() != token.size()) return false;
  int difference = 0;
  for (size_t index = 0; index < token.size(); ++index) difference |= given[index] ^ token[index];
  return difference == 0;
}

httplib::Server::HandlerResponse Admit(const httplib::Request& request, httplib::Response& response,
                                       const std::string& token) {
  const std::string host = request.get_header_value("Host");
  const std::string port = Format(":{}", request.local_port);
  if ((host != kLoopback + port && host != "localhost" + port) ||
      (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)) {
    response.status = httplib::Forbidden_403;
  } else if (!IsToken(request.get_param_value("token"), token)) {
    response.status = httplib::Unauthorized_401;
  } else {
    return httplib::Server::HandlerResponse::Unhandled;
  }
  response.set_content("Open the address that pqflow serve printed.\n", "text/plain");
  return httplib::Server::HandlerResponse::Handled;
}

}  // namespace

void Serve(int port, const Answer& answer, const std::function<void(const std::string& address)>& on_ready,
           const std::atomic<bool>& stopping) {
  const std::string token = RandomToken();
  httplib::Server http;
  http.set_tcp_nodelay(true).set_payload_max_length(kMostRequestBytes).set_keep_alive_timeout(1);
  // The default would share a port with whoever already listens on it.
  http.set_socket_options(
      [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  http.set_default_headers({{"Content-Security-Policy", kContentPolicy},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Referrer-Policy", "same-origin"},
                            {"Cache-Control", "no-store"}});
  http.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    return Admit(request, response, token);
  });

  for (const PageFile& file : PageFiles()) {
    http.Get(file.path, [&](const httplib::Request&, httplib::Response& response) {
      const bool is_html = &file == &PageFiles().front();
      response.set_content(
          is_html ? absl::StrReplaceAll(file.bytes, {{"{token}", token}}) : std::string(file.bytes),
          file.media_type);
    });
  }
  http.Post("/api/:name", [&](const httplib::Request& request, httplib::Response& response) {
    std::atomic<bool> cancelled{false};
    std::future<Reply> pending = std::async(
        std::launch::async, [&] { return answer(request.path_params.at("name"), request.body, cancelled); });
    // The page cancels a call by closing its connection, as closing the page does too.
    while (pending.wait_for(kPatience) != std::future_status::ready) {
      if (stopping || request.is_connection_closed()) cancelled = true;
    }
    Reply reply = pending.get();
    response.status = reply.status;
    response.set_content(std::move(reply.json), "application/json");
  });

  const int bound = port == 0                            ? http.bind_to_any_port(kLoopback)
                    : http.bind_to_port(kLoopback, port) ? port
                                                         : -1;
  if (bound < 0)
    throw std::runtime_error(Format("cannot listen on port {}. Pass --port 0 for any free one.", port));
  on_ready(Format("http://{}:{}/?token={}", kLoopback, bound, token));
  const std::jthread listener([&] { http.listen_after_bind(); });
  http.wait_until_ready();
  while (!stopping && http.is_running()) std::this_thread::sleep_for(5 * kPatience);
  http.stop();
}

}  // namespace pqflow::server
