#include "server/page.h"

#include <array>

namespace pqflow::server {
namespace {

constexpr unsigned char kHtml[] = {
#embed "index.html"
};
constexpr unsigned char kScript[] = {
#embed "editor.js"
};
constexpr unsigned char kStyles[] = {
#embed "editor.css"
};
constexpr unsigned char kLicenses[] = {
#embed "licenses.txt"
};

std::string_view AsText(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

std::span<const PageFile> PageFiles() {
  static const std::array kFiles{PageFile{"/", "text/html; charset=utf-8", AsText(kHtml)},
                                 PageFile{"/editor.js", "text/javascript; charset=utf-8", AsText(kScript)},
                                 PageFile{"/editor.css", "text/css; charset=utf-8", AsText(kStyles)},
                                 PageFile{"/licenses.txt", "text/plain; charset=utf-8", AsText(kLicenses)}};
  return kFiles;
}

}  // namespace pqflow::server
