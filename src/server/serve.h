// server/serve.h: the editor's page and its calls over HTTP, on loopback, for whoever has the token.
#pragma once

#include <atomic>
#include <functional>
#include <string>

namespace pqflow::server {

struct Reply {
  int status = 200;
  std::string json;
};

// Answers POST /api/NAME, on any thread. `cancelled` is set once nobody waits for the answer.
using Answer = std::function<Reply(const std::string& name, const std::string& json,
                                   const std::atomic<bool>& cancelled)>;

// Calls `on_ready` with the page's address, and serves until `stopping` is set. Port 0 is any free one.
void Serve(int port, const Answer& answer, const std::function<void(const std::string& address)>& on_ready,
           const std::atomic<bool>& stopping);

}  // namespace pqflow::server
