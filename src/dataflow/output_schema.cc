#include "dataflow/output_schema.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace pqflow {
namespace {

Fault Unsuitable(const WriteRequest& request, std::string_view problem, std::string hint) {
  return {Error("DataSource.Error",
                Format("We cannot write to the Delta table '{}': {}.", request.destination.path, problem))
              .WithHint(std::move(hint))};
}

}  // namespace

OutputSchema::OutputSchema(const Plan& query, const delta::Snapshot& table, const WriteRequest& request) {
  if (query.width() == 0)
    throw Unsuitable(request, "the query has no columns", "A Delta table needs at least one.");
  delta::CheckNamesDiffer(query.names().all());
  if (!table.exists() && !request.may_create) {
    throw Unsuitable(request, "it does not exist, and the destination's settings do not allow creating it",
                     "Create the table first, or set AllowCreation to true.");
  }
  if (table.exists() && (request.fixed_schema || request.method == UpdateMethod::kAppend)) {
    schema_ = table.schema;
    MatchFixed(query, request);
    if (ChoosePartitions(table.schema, request) != schema_.partition_columns) {
      throw Unsuitable(request, "it is not partitioned by those columns",
                       "Leave --partition-by out, or replace the table and its schema.");
    }
  } else {
    schema_ = delta::NewSchema(query.names().all(), table.schema);
    schema_.partition_columns = ChoosePartitions(table.schema, request);
    sources_.resize(width());
    std::iota(sources_.begin(), sources_.end(), 0);
    for (size_t column = 0; column < width(); ++column) {
      schema_.fields[column].type = StoredTypeOf(query.schema().types[column].AsType());
    }
  }
  open_types_.resize(width());
}

OutputSchema::OutputSchema(const State& state)
    : schema_(state.schema), sources_(state.sources), open_types_(width()) {
  Widen(state.evidence);
}

OutputSchema::State OutputSchema::state() {
  State state{schema_, sources_};
  const std::lock_guard lock(mutex_);
  for (const OpenType& open : open_types_) state.evidence.push_back(open.evidence);
  return state;
}

void OutputSchema::Widen(const std::vector<TypeEvidence>& evidence) {
  for (size_t column = 0; column < width(); ++column) open_types_[column].evidence.Merge(evidence[column]);
  StartOver();
}

void OutputSchema::MatchFixed(const Plan& query, const WriteRequest& request) {
  const std::string hint =
      "Appending, or replacing with a fixed schema, keeps the table's columns. Change the "
      "query to match them, or replace the table and its schema.";
  std::unordered_map<std::string, size_t> columns;
  for (size_t column = 0; column < width(); ++column) {
    columns.emplace(delta::NameKey(field(column).name), column);
    if (field(column).type) continue;
    throw Unsuitable(request, Format("pqflow cannot write the type of its column '{}'", field(column).name),
                     "Write to a table without struct, array, map or variant columns.");
  }
  sources_.assign(width(), kNoSource);
  for (size_t source = 0; source < query.width(); ++source) {
    const auto found = columns.find(delta::NameKey(query.names()[source]));
    if (found == columns.end())
      throw Unsuitable(request, Format("it has no column '{}'", query.names()[source]), hint);
    sources_[found->second] = static_cast<int>(source);
  }
  for (size_t column = 0; column < width(); ++column) {
    if (source(column) != kNoSource || (request.may_omit_columns && field(column).nullable)) continue;
    throw Unsuitable(request, Format("the query lacks its column '{}'", field(column).name), hint);
  }
}

std::vector<size_t> OutputSchema::ChoosePartitions(const delta::Schema& former,
                                                   const WriteRequest& request) const {
  std::vector<size_t> columns;
  for (const std::string& name : request.partition_columns) {
    const std::optional<size_t> column = schema_.Find(name);
    if (!column) {
      throw Unsuitable(request, Format("there is no column '{}' to partition it by", name),
                       "Name one of the query's columns.");
    }
    if (!std::ranges::contains(columns, *column)) columns.push_back(*column);
  }
  if (columns.empty()) {
    for (const size_t kept : former.partition_columns) {
      if (const std::optional<size_t> column = schema_.Find(former.fields[kept].name))
        columns.push_back(*column);
    }
  }
  if (columns.size() == width()) {
    throw Unsuitable(request, "every column would be a partition column",
                     "Delta needs at least one that is not.");
  }
  return columns;
}

std::optional<StoredType> OutputSchema::TypeFor(size_t column, const Column& cells, const Locale& locale) {
  if (field(column).type) return field(column).type;
  const TypeEvidence evidence = TypeEvidence::Of(cells, locale);
  const std::lock_guard lock(mutex_);
  OpenType& open = open_types_[column];
  open.evidence.Merge(evidence);
  const std::optional<StoredType> type = open.evidence.type();
  if (!type) return std::nullopt;
  if (open.given_out && open.given_out != type) outdated_ = true;
  return open.given_out = type;
}

delta::Schema OutputSchema::Publish() {
  delta::Schema schema = schema_;
  const std::lock_guard lock(mutex_);
  for (size_t column = 0; column < width(); ++column) {
    if (field(column).type) continue;
    OpenType& open = open_types_[column];
    schema.fields[column].type = open.given_out =
        open.evidence.type().value_or(StoredType{StoredKind::kString});
  }
  return schema;
}

void OutputSchema::StartOver() {
  for (OpenType& open : open_types_) open.given_out = open.evidence.type();
  outdated_ = false;
}

}  // namespace pqflow
