// server/page.h: the files of the editor's page, which the build puts inside the program.
#pragma once

#include <span>
#include <string_view>

namespace pqflow::server {

struct PageFile {
  const char* path;
  const char* media_type;
  std::string_view bytes;
};

// The first is the HTML, in which "{token}" stands for the token.
std::span<const PageFile> PageFiles();

}  // namespace pqflow::server
