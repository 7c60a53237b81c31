// library/odata/odata_library.cc: OData.Feed, which gives a service's replies as tables and records.
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>

#include "column/builder.h"
#include "library/namespaces.h"
#include "library/odata/service.h"
#include "table/operators.h"
#include "table/scan.h"
#include "value/convert.h"
#include "value/list.h"
#include "value/look_ahead.h"

namespace pqflow {
namespace {

constexpr int kTimeoutSeconds = 600;
constexpr std::string_view kMoreColumns = "More Columns";

Value Feed(const ODataService& service, const Url& url);

std::optional<std::string> Parameter(const Url& url, std::string_view name) {
  for (const std::string_view pair : absl::StrSplit(url.query, '&')) {
    const size_t equals = pair.find('=');
    if (PercentDecode(pair.substr(0, equals)) == name)
      return PercentDecode(absl::StrReplaceAll(pair.substr(equals + 1), {{"+", " "}}));
  }
  return std::nullopt;
}

// The properties that a $select or $expand names, without what it says about their own.
std::vector<std::string> NamedIn(const std::optional<std::string>& option) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char c : option.value_or("")) {
    depth += c == '(' ? 1 : 0;
    if (depth == 0 && c == ',') names.emplace_back();
    if (depth == 0 && c != ',' && c != ' ') names.back() += c;
    depth -= c == ')' ? 1 : 0;
  }
  for (std::string& name : names) name.resize(std::min(name.find('/'), name.size()));
  std::erase(names, "");
  return names;
}

// Gives a page, and then each one after it.
class Pager {
 public:
  Pager(ODataService service, ODataPage first) : service_(std::move(service)), first_(std::move(first)) {}

  std::optional<ODataPage> Next(bool fetch_ahead) {
    std::optional<ODataPage> page = std::exchange(first_, std::nullopt);
    if (!page && next_) page = service_.ReadNext(*next_);
    next_ = page ? page->next : std::nullopt;
    if (!next_) return page;
    if (!asked_.insert(next_->Text()).second) {
      throw Fault{Error("DataSource.Error",
                        Format("OData: The pages of '{}' lead round in a circle.", next_->Shown()))};
    }
    if (fetch_ahead && NetworkOf(service_.context()).Allows(*next_)) service_.Ask(*next_).reply->Start();
    return page;
  }

 private:
  ODataService service_;
  std::optional<ODataPage> first_;
  std::optional<Url> next_;
  std::set<std::string> asked_;
};

// The columns of some entities, and how to fill them.
class Entities {
 public:
  // `address` is the collection's, or the entity's if there is only one.
  Entities(const ODataService& service, const ODataPage& page, const std::string& type,
           std::optional<Url> address)
      : service_(service),
        model_(&service.Model(page.metadata)),
        type_(model_->Find(type)),
        page_(page),
        address_(std::move(address)),
        is_single_(page.items.IsNull()) {
    page_.body = page_.items = {};
  }

  void AddColumn(const std::string& name) {
    const auto has_name = [&](const ODataProperty& column) { return column.name == name; };
    if (std::any_of(columns_.begin(), columns_.end(), has_name)) return;
    const ODataProperty* declared = type_ == nullptr ? nullptr : type_->Find(name);
    columns_.push_back(declared != nullptr ? *declared : ODataProperty{name});
  }
  void AddColumnsOf(const Value& items) {
    for (const Value& item : items.AsList().Values()) {
      for (const std::string& name : item.AsRecord().names()->all()) {
        if (IsODataProperty(name)) AddColumn(name);
      }
    }
  }
  void AddDeclaredColumns() {
    if (type_ != nullptr) columns_ = type_->properties;
    if (service_.more_columns()) AddColumn(std::string(kMoreColumns));
  }
  bool is_declared() const { return type_ != nullptr; }

  Value Type() const {
    std::vector<std::string> names;
    std::vector<Value> types;
    for (const ODataProperty& column : columns_) {
      names.push_back(column.name);
      types.push_back(model_->TypeOf(column));
    }
    return TableType(MakeNames(std::move(names)), std::move(types));
  }

  Batch Rows(const Value& items, const ColumnMask& wanted) const {
    const std::vector<Value> entities = items.AsList().Values();
    Batch batch{entities.size(), std::vector<Column>(columns_.size())};
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (!wanted[index]) continue;
      std::vector<Lazy> cells;
      cells.reserve(entities.size());
      for (const Value& entity : entities)
        cells.push_back(Attempt([&] { return Cell(entity, columns_[index]); }));
      if (service_.context().settings.partitioned) LinkForLookAhead(cells);
      batch.columns[index] = ColumnOf(cells);
    }
    return batch;
  }

  Value Record(const Value& entity) const {
    std::vector<std::pair<std::string, Lazy>> fields;
    fields.reserve(columns_.size());
    for (const ODataProperty& column : columns_)
      fields.emplace_back(column.name, Attempt([&] { return Cell(entity, column); }));
    return MakeRecord(std::move(fields));
  }

  // The rows of `first` and of the pages after it.
  Value Table(const ODataPage& first) const {
    const auto scan = [self = *this, first](const ScanRequest& request) {
      const bool fetch_ahead =
          self.service_.context().settings.partitioned && request.expected_rows == SIZE_MAX;
      return OnePiece([self, pager = Pager(self.service_, first), request,
                       fetch_ahead]() mutable -> std::optional<Batch> {
        const std::optional<ODataPage> page = pager.Next(fetch_ahead);
        return page ? std::optional(self.Rows(page->items, request.columns)) : std::nullopt;
      });
    };
    return MakePlan(service_.context(), Format("Read the OData feed {}", first.url.Shown()), Type(), {},
                    scan);
  }

 private:
  Lazy Cell(const Value& entity, const ODataProperty& column) const {
    if (column.name == kMoreColumns) return Undeclared(entity.AsRecord());
    const Lazy* given = entity.AsRecord().Find(column.name);
    const Value json = given == nullptr ? Value() : given->Force();
    if (!column.navigates) return model_->Decode(service_.context(), column, json);
    const Value deferred = json.Is(Kind::kRecord) ? Option(json, "__deferred") : Value();
    if (given != nullptr && deferred.IsNull()) return json.IsNull() ? json : Expanded(entity, column, json);
    Value link = Option(deferred, "uri");
    if (link.IsNull()) link = Option(entity, column.name + "@odata.navigationLink");
    const Url url = link.IsNull() ? LinkTo(entity, column.name) : page_.Follow(link.AsString());
    return Defer([service = service_, url] { return Feed(service, url); });
  }

  Value Undeclared(const pqflow::Record& entity) const {
    std::vector<std::pair<std::string, Lazy>> fields;
    for (size_t index = 0; index < entity.size(); ++index) {
      const std::string& name = entity.name(index);
      if (IsODataProperty(name) && (type_ == nullptr || type_->Find(name) == nullptr))
        fields.emplace_back(name, entity.field(index));
    }
    return MakeRecord(std::move(fields));
  }

  Value Expanded(const Value& entity, const ODataProperty& column, const Value& json) const {
    Entities related(service_, page_, column.type, std::nullopt);
    ODataPage page = page_;
    page.items = column.is_collection ? ODataItems(json) : MakeList({json});
    related.AddDeclaredColumns();
    if (!related.is_declared()) related.AddColumnsOf(page.items);
    if (!column.is_collection) return related.Record(json);
    Value next =
        json.Is(Kind::kRecord) ? Option(json, "__next") : Option(entity, column.name + "@odata.nextLink");
    page.next = next.IsNull() ? std::nullopt : std::optional(page_.Follow(next.AsString()));
    return related.Table(page);
  }

  std::string KeyOf(const Value& entity) const {
    std::vector<std::string> parts;
    for (const std::string& name : type_->key) {
      const ODataProperty* property = type_->Find(name);
      const Value value = Option(entity, name);
      if (property == nullptr || value.IsNull()) return {};
      std::string text = ToText(value, service_.context().LocaleFor("")).OrThrow().AsString();
      if (property->type == "Edm.String") text = Format("'{}'", absl::StrReplaceAll(text, {{"'", "''"}}));
      parts.push_back((type_->key.size() == 1 ? "" : name + '=') + PercentEncode(text, "'"));
    }
    return absl::StrJoin(parts, ",");
  }

  Url LinkTo(const Value& entity, const std::string& property) const {
    if (const Value id = Option(entity, "@odata.id"); id.Is(Kind::kText))
      return page_.Follow(Format("{}/{}", id.AsString(), PercentEncode(property)));
    const std::string key = is_single_ ? "" : KeyOf(entity);
    if (!address_ || (!is_single_ && key.empty())) {
      throw Error("DataSource.Error", Format("OData: The reply does not say where '{}' leads.", property))
          .WithHint("Name it in the $expand of the address.");
    }
    Url url = *address_;
    url.query.clear();
    url.path = Format("{}{}/{}", absl::StripSuffix(url.path, "/"), is_single_ ? "" : Format("({})", key),
                      PercentEncode(property));
    return url;
  }

  ODataService service_;
  const ODataModel* model_;
  const ODataType* type_;
  ODataPage page_;
  std::optional<Url> address_;
  bool is_single_;
  std::vector<ODataProperty> columns_;
};

Value ServiceTable(const ODataService& service, const ODataPage& page) {
  std::vector<std::vector<Lazy>> rows;
  for (const Value& entry : page.items.AsList().Values()) {
    const bool is_name = entry.Is(Kind::kText);
    const Value kind = is_name ? Value() : Option(entry, "kind");
    const bool is_set = kind.IsNull() || kind.AsString() == "EntitySet";
    if (!is_set && kind.AsString() != "Singleton") continue;
    const Url url = page.Follow((is_name ? entry : entry.AsRecord().Get("url")).AsString());
    rows.push_back({is_name ? entry : entry.AsRecord().Get("name"),
                    Defer([service, url] { return Feed(service, url); }), is_set ? "table" : "singleton"});
  }
  return FromCells(service.context(), TableType(MakeNames({"Name", "Data", "Signature"})), rows);
}

Value Feed(const ODataService& service, const Url& url) {
  const std::optional<ODataPage> page = service.Read(url);
  if (!page) return {};
  if (!page->path) return ServiceTable(service, *page);
  const ODataModel& model = service.Model(page->metadata);
  const ODataProperty content = model.Follow(*page->path);
  if (!content.type.empty() && model.Find(content.type) == nullptr && content.type != "Edm.EntityType") {
    if (page->items.IsNull()) return model.Decode(service.context(), content, Option(page->body, "value"));
    Value items = MakeList({});
    Pager pager(service, *page);
    while (const std::optional<ODataPage> each = pager.Next(false))
      items = ConcatenateLists(items, each->items);
    return model.Decode(service.context(), {.type = content.type, .is_collection = true}, items);
  }

  Entities entities(service, *page, content.type, page->url);
  const bool is_single = page->items.IsNull();
  const std::vector<std::string> selected = NamedIn(Parameter(url, "$select"));
  if (!entities.is_declared() ||
      Parameter(url, "$apply")) {  // Only the rows can say which columns there are.
    Pager pager(service, *page);
    while (const std::optional<ODataPage> each = pager.Next(false))
      entities.AddColumnsOf(is_single ? MakeList({each->body}) : each->items);
  } else if (selected.empty() || std::ranges::contains(selected, "*")) {
    entities.AddDeclaredColumns();
  } else {
    for (const std::string& name : selected) entities.AddColumn(name);
    for (const std::string& name : NamedIn(Parameter(url, "$expand"))) entities.AddColumn(name);
  }
  return is_single ? entities.Record(page->body) : entities.Table(*page);
}

Value FeedFunction(Context& context, Arguments arguments) {
  const Value options = arguments[2].Is(Kind::kLogical) ? Value() : arguments[2];
  WebRequest request = RequestFrom("OData.Feed", AddressFrom(arguments[0], {}), options);
  if (request.content) throw ExpressionError("OData.Feed does not take the Content option.");
  SetHeaders(request.http, arguments[1]);
  request.http.default_timeout_seconds = kTimeoutSeconds;
  const Value version = Option(options, "ODataVersion");
  if (version.IsNull() || version.AsInt32() != 3)
    request.http.headers.emplace_back("OData-MaxVersion", "4.0");
  if (version.IsNull() || version.AsInt32() == 3)
    request.http.headers.emplace_back("MaxDataServiceVersion", "3.0");
  const Value more = Option(options, "MoreColumns");
  return Feed(ODataService(context, request, !more.IsNull() && more.AsLogical()), request.http.url);
}

}  // namespace

void AddODataLibrary(Library& library) {
  library.Function(
      {"OData.Feed(serviceUri as text, optional headers as nullable record, optional options as any) "
       "as any",
       "A table of an OData service's feeds; or the feed, entity or value at an address, with "
       "every page and the types that the service declares."},
      FeedFunction);
}

}  // namespace pqflow
