// server/previews.h: the latest previews, kept so that the page can fetch their cells as it scrolls.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "dataflow/editor/preview.h"
#include "server/edits.h"

namespace pqflow::server {

// Any thread may call it, inside RunGuarded. All but Open and Profile take the `id` that Open gave.
class Previews {
 public:
  // The columns, and the first tile of cells.
  Json Open(const Json& request, const Options& options);
  // Of the whole data.
  static Json Profile(const Json& request, const Options& options);

  Json Tile(const Json& request);
  // Its whole text, or its error.
  Json Cell(const Json& request);
  // A column's distinct values, to filter by.
  Json Values(const Json& request);
  // For when the data may have changed. What the page is showing stays readable.
  void Expire();

 private:
  struct Kept {
    int64_t id;
    std::string request;
    std::shared_ptr<const editor::Preview> preview;
  };

  // Makes it the latest.
  template <class Key>
  std::optional<Kept> Find(const Key& key, Key Kept::* field);
  std::shared_ptr<const editor::Preview> Get(const Json& request);

  std::mutex mutex_;
  std::list<Kept> kept_;  // The latest first.
  int64_t last_id_ = 0;
};

}  // namespace pqflow::server
