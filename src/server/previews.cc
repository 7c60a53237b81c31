#include "server/previews.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>

#include "dataflow/editor/code.h"
#include "dataflow/failure.h"
#include "format/json/json_writer.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/literal.h"

namespace pqflow::editor {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellPlace, row, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PreviewRequest, draft, query, step, path, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(CellError, reason, message, value, hint, query, step, file,
                                                  line)
}  // namespace pqflow::editor

namespace pqflow::server {
namespace {

constexpr size_t kKeptPreviews = 8;
constexpr size_t kTileRows = 100, kTileColumns = 20;
constexpr size_t kBars = 24;
constexpr size_t kShortBytes = 300, kLongBytes = 1'000'000;

std::string Keyword(Kind kind) { return absl::AsciiStrToLower(KindName(kind)); }

std::string TextOf(const Value& scalar, size_t most_bytes = kShortBytes) {
  if (scalar.IsNull()) return "null";
  std::string text = scalar.Is(Kind::kDuration)
                         ? ToText(scalar, {.culture = Culture::Find("").OrThrow()})->AsString()
                         : PlainText(scalar);
  if (text.size() <= most_bytes) return text;
  while ((text[most_bytes] & 0xC0) == 0x80) --most_bytes;
  return text.substr(0, most_bytes) + "…";
}

// A text stands alone, since most cells are.
Json CellAsJson(const editor::PreviewCell& cell, size_t most_bytes = kShortBytes) {
  if (cell.error >= 0) return Json::array({"error", "Error"});
  if (cell.kind == Kind::kText) return TextOf(cell.value, most_bytes);
  return Json::array(
      {Keyword(cell.kind), cell.kind < Kind::kText ? TextOf(cell.value) : std::string(KindName(cell.kind))});
}

Json ProfileAsJson(const editor::ColumnProfile& profile) {
  Json commonest = Json::array();
  for (const auto& [value, count] : profile.commonest | std::views::take(kBars))
    commonest.push_back(Json::array({TextOf(value), count}));
  return {{"valid", profile.valid},
          {"errors", profile.errors},
          {"empty", profile.empty},
          {"kind", Keyword(profile.kind)},
          {"distinct", profile.distinct},
          {"unique", profile.unique},
          {"counted_all", profile.counted_all},
          {"commonest", std::move(commonest)},
          {"least", TextOf(profile.least)},
          {"greatest", TextOf(profile.greatest)},
          {"histogram", profile.histogram}};
}

// By column, then by row.
Json TileAt(const editor::Preview& preview, size_t row, size_t column) {
  Json tile = Json::array();
  for (const editor::PreviewColumn& each :
       preview.columns | std::views::drop(column) | std::views::take(kTileColumns)) {
    Json cells = Json::array();
    for (const editor::PreviewCell& cell : each.cells | std::views::drop(row) | std::views::take(kTileRows))
      cells.push_back(CellAsJson(cell));
    tile.push_back(std::move(cells));
  }
  return tile;
}

}  // namespace

template <class Key>
std::optional<Previews::Kept> Previews::Find(const Key& key, Key Kept::* field) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(kept_, key, field);
  if (found == kept_.end()) return std::nullopt;
  kept_.splice(kept_.begin(), kept_, found);
  return *found;
}

std::shared_ptr<const editor::Preview> Previews::Get(const Json& request) {
  const std::optional<Kept> kept = Find(request.at("id").get<int64_t>(), &Kept::id);
  if (!kept) throw UsageError("This preview is no longer kept. Refresh it.");
  return kept->preview;
}

void Previews::Expire() {
  const std::lock_guard lock(mutex_);
  for (Kept& kept : kept_) kept.request.clear();
}

Json Previews::Open(const Json& request, const Options& options) {
  const std::string key = request.dump();
  std::optional<Kept> kept = Find(key, &Kept::request);
  if (!kept) {
    auto made =
        std::make_shared<const editor::Preview>(PreviewStep(request.get<editor::PreviewRequest>(), options));
    const std::lock_guard lock(mutex_);
    kept = kept_.emplace_front(++last_id_, key, std::move(made));
    if (kept_.size() > kKeptPreviews) kept_.pop_back();
  }
  const editor::Preview& preview = *kept->preview;
  Json columns = Json::array();
  for (const editor::PreviewColumn& column : preview.columns) {
    columns.push_back({{"name", column.name},
                       {"field", editor::FieldName(column.name)},
                       {"type", column.type},
                       {"profile", ProfileAsJson(column.profile)},
                       {"nested_names", column.nested_names}});
  }
  return {{"id", kept->id},
          {"kind", Keyword(preview.kind)},
          {"rows", preview.rows},
          {"complete", preview.complete},
          {"may_grow", preview.may_grow},
          {"columns", std::move(columns)},
          {"losses", preview.losses},
          {"tile_rows", kTileRows},
          {"tile_columns", kTileColumns},
          {"first_tile", TileAt(preview, 0, 0)}};
}

Json Previews::Profile(const Json& request, const Options& options) {
  Json profiles = Json::array();
  for (const editor::ColumnProfile& profile : ProfileStep(request.get<editor::PreviewRequest>(), options))
    profiles.push_back(ProfileAsJson(profile));
  return profiles;
}

Json Previews::Tile(const Json& request) {
  return TileAt(*Get(request), request.at("row").get<uint32_t>(), request.at("column").get<uint32_t>());
}

Json Previews::Cell(const Json& request) {
  const auto preview = Get(request);
  const editor::PreviewCell& cell = preview->columns.at(request.at("column")).cells.at(request.at("row"));
  if (cell.error >= 0) return {{"cell", CellAsJson(cell)}, {"error", preview->errors[cell.error]}};
  return {{"cell", CellAsJson(cell, kLongBytes)}, {"literal", ToLiteral(cell.value)}};
}

Json Previews::Values(const Json& request) {
  const auto preview = Get(request);
  const editor::ColumnProfile& profile = preview->columns.at(request.at("column")).profile;
  std::vector<editor::ColumnProfile::Frequency> sorted = profile.commonest;
  std::ranges::sort(sorted,
                    [](const auto& left, const auto& right) { return Compare(left.value, right.value) < 0; });
  Json values = Json::array();
  for (const auto& [value, count] : sorted)
    values.push_back(
        {{"cell", CellAsJson({value, value.kind()})}, {"literal", ToLiteral(value)}, {"count", count}});
  return {{"values", std::move(values)},
          {"complete", preview->complete && profile.distinct == std::ssize(sorted)}};
}

}  // namespace pqflow::server
