// cli/browser.h: opens an address in the user's browser.
#pragma once

#include <string>

namespace pqflow {

// Starts $BROWSER, or else xdg-open, and does not wait for it. False if it could not be started.
bool OpenInBrowser(const std::string& address);

}  // namespace pqflow
