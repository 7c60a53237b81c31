#include "table/file_columns.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>

#include "table/aligned.h"
#include "table/carried_losses.h"
#include "table/file_scope.h"
#include "table/near_names.h"
#include "table/scan.h"
#include "table/stages.h"
#include "value/literal.h"
#include "value/number_parse.h"

namespace pqflow {
namespace {

using Extent = LossCause::Extent;

// Such as "Column2" or "_1", which a file gets for a header that is empty.
bool IsMadeUp(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return name.empty() || stem == "Column" || stem == "_";
}

std::string Listed(const std::vector<std::string>& names) {
  constexpr size_t kMostShown = 6;
  const std::span<const std::string> shown(names.data(), std::min(names.size(), kMostShown));
  return absl::StrJoin(shown, ", ", [](std::string* out, const std::string& name) { *out += Brief(name); }) +
         (names.size() > kMostShown ? ", ..." : "");
}

std::string CureForNoMatch(const std::vector<std::string>& own, const std::vector<std::string>& expanded) {
  for (const char delimiter : std::string_view(";\t|,")) {
    if (!own[0].contains(delimiter)) continue;
    return Format(
        "It seems to have the delimiter {}. Read it with that Delimiter, or let `pqflow combine` write the "
        "M.",
        Brief(std::string(1, delimiter)));
  }
  return Format(
      "Its header should hold {}. If it has a title above that, or no header, filter the file out, or let "
      "`pqflow combine` write the M.",
      Listed(expanded));
}

// A cause, and the file's columns in which a row needs data to have it. With none, the first row has it.
struct Mismatch {
  Ref<const LossCause> cause;
  std::vector<int> columns;
};

class Comparison {
 public:
  Comparison(const Plan& table, const ExpandedColumns& expanded)
      : own_(table.names().all()), expanded_(expanded) {
    const std::set<std::string_view> taken(expanded.names.begin(), expanded.names.end());
    for (size_t column = 0; column < own_.size(); ++column) {
      if (!taken.contains(own_[column])) others_.push_back(static_cast<int>(column));
    }
    for (size_t index = 0; index < expanded.names.size(); ++index) {
      if (table.names().Find(expanded.names[index]) < 0) missing_.push_back(index);
    }
  }

  std::vector<Mismatch> Find() && {
    if (!missing_.empty()) FindNearMatches();
    if (!own_.empty() && !missing_.empty() && missing_.size() == expanded_.names.size()) {
      Add(LossRule::kUnmatchedFile,
          Format("This file has none of the expanded columns. It has {}.", Listed(own_)),
          CureForNoMatch(own_, expanded_.names), Extent::kColumns, others_, expanded_.new_names);
      return std::move(found_);
    }
    for (const size_t index : missing_)
      Add(LossRule::kMissingColumns,
          Format("This file has no column {}, so its rows have null there.", Brief(expanded_.names[index])),
          {}, Extent::kColumns, {}, {expanded_.new_names[index]});
    for (const int column : others_) {
      if (expanded_.sampled) {
        Add(LossRule::kDroppedData,
            Format("This file has data in the column {}, which the sample file lacks.", Brief(own_[column])),
            "Expand the columns of all the files, as in List.Union(List.Transform(tables, "
            "Table.ColumnNames)), or write out the list of those that you want.",
            Extent::kExtraColumn, {column});
      } else if (column == others_.front()) {
        Add(LossRule::kUnexpandedColumns,
            Format("This file's column {} is not expanded.", Brief(own_[column])), {}, Extent::kRow, {});
      }
    }
    return std::move(found_);
  }

 private:
  void FindNearMatches() {
    std::multimap<std::u16string, int> by_key;
    for (const int column : others_) by_key.emplace(WithoutCaseOrSpaces(own_[column]), column);
    std::erase_if(missing_, [&](size_t index) {
      const std::string& name = expanded_.names[index];
      const auto near = by_key.find(WithoutCaseOrSpaces(name));
      if (near == by_key.end()) return false;
      const int column = near->second;
      Add(LossRule::kUnmatchedFile,
          Format("This file's column {} is not expanded, because {} differs from it in case or spaces.",
                 Brief(own_[column]), Brief(name)),
          "Make the names alike in the function that reads a file, as in Table.TransformColumnNames(table, "
          "each Text.Lower(Text.Trim(_))).",
          Extent::kColumns, {column}, {expanded_.new_names[index]});
      std::erase(others_, column);
      return true;
    });
  }

  void Add(LossRule rule, const std::string& message, std::string hint, Extent extent,
           std::vector<int> columns, std::vector<std::string> affected = {}) {
    found_.push_back({Make<LossCause>(rule, DataFormatError(message).WithHint(std::move(hint)), extent,
                                      std::move(affected)),
                      std::move(columns)});
  }

  const std::vector<std::string>& own_;
  const ExpandedColumns& expanded_;
  std::vector<int> others_;
  std::vector<size_t> missing_;
  std::vector<Mismatch> found_;
};

// Nothing for null or blank text, and null for an error.
std::optional<Value> DataIn(const Batch& batch, const std::vector<int>& columns, size_t row) {
  for (const int column : columns) {
    const Lazy cell = batch.columns[column].At(row).Settle();
    if (cell.is_error()) return Value();
    const Value& value = cell.value();
    if (!value.IsNull() && !(value.Is(Kind::kText) && TrimBlanks(value.AsText()).empty())) return value;
  }
  return std::nullopt;
}

class FileReader {
 public:
  FileReader(PlanRef table, const ExpandedColumns& expanded, std::string file, const ScanRequest& request,
             const BoundsTest& test)
      : table_(std::move(table)), expanded_(expanded), file_(std::move(file)), wanted_(request.columns) {
    if (table_->names().all() != expanded.names) mismatches_ = Comparison(*table_, expanded).Find();
    // The columns to look into follow the expanded ones.
    std::vector<std::string> names = expanded.names;
    ScanRequest wider = request;
    for (Mismatch& mismatch : mismatches_) {
      for (int& column : mismatch.columns) {
        names.push_back(table_->names()[column]);
        wider.columns.push_back(true);
        column = static_cast<int>(names.size() - 1);
      }
    }
    const bool looks = names.size() > expanded.names.size();
    reader_ = ReadLater([table = table_, names = std::move(names), wider = std::move(wider),
                         test = looks ? nullptr : test] { return ScanAligned(*table, names, wider, test); });
    filtered_ = test && !looks && table_->stored;
  }

  std::optional<Batch> operator()() {
    const FileScope inside(file_);
    std::optional<Batch> batch = reader_ ? reader_() : std::nullopt;
    const bool first = !std::exchange(started_, true);
    if (!batch) reader_ = nullptr;
    if (!batch) return first ? std::optional(NullRow()) : std::nullopt;
    if (first) NameFile(batch->origin.file);
    std::vector<RowLoss>& losses = batch->origin.losses;
    if (!expanded_.sampled)
      std::erase_if(losses, [](const RowLoss& loss) { return loss.cause->extent == Extent::kExtraColumn; });
    if (!losses.empty()) FollowExpand(*batch);
    if (mismatches_.empty()) return batch;
    for (const auto& [cause, columns] : mismatches_) {
      if (columns.empty() && first) losses.push_back({0, cause});
      for (RowIndex row = 0; !columns.empty() && row < batch->rows; ++row) {
        if (std::optional<Value> value = DataIn(*batch, columns, row))
          losses.push_back({row, cause, std::move(*value)});
      }
    }
    std::ranges::stable_sort(losses, {}, &RowLoss::row);
    return KeepOnly(std::move(*batch), wanted_);
  }

 private:
  // The file's columns get their new names, and "all of them" no longer means all of the table's.
  void FollowExpand(Batch& batch) const {
    const NamesRef& own = table_->schema().names;
    Ref<const LossCause> before, after;
    for (RowLoss& loss : batch.origin.losses) {
      if (loss.cause->extent == Extent::kColumns && loss.cause->columns.empty() && loss.cause != before) {
        before = loss.cause;
        after = Make<LossCause>(before->rule, before->error, before->extent, own->all());
      }
      if (loss.cause == before) loss.cause = after;
    }
    std::vector<OutputColumn> expanded;
    for (size_t index = 0; index < expanded_.names.size(); ++index) {
      if (const int source = own->Find(expanded_.names[index]); source >= 0)
        expanded.push_back({.name = expanded_.new_names[index], .reads = {source}});
    }
    ProjectLosses(*table_, expanded, batch);
  }

  void NameFile(const Value& known) {
    for (Mismatch& mismatch : mismatches_) {
      const_cast<LossCause&>(*mismatch.cause).error.Edit().file = known.IsNull() ? file_ : known.AsString();
    }
  }

  // A file of one line, without a header, has lost that line to the names of its columns.
  Batch NullRow() {
    Batch row{1, std::vector(expanded_.names.size(), Column::Constant({}, 1))};
    if (filtered_) return row;
    const bool unmatched = mismatches_.size() == 1 && mismatches_[0].columns.size() == table_->width() &&
                           mismatches_[0].cause->columns == expanded_.new_names &&
                           !std::ranges::all_of(table_->names().all(), IsMadeUp);
    if (!unmatched)
      mismatches_ = {{Make<LossCause>(LossRule::kEmptyFiles,
                                      DataFormatError("This file has no rows, and gives one of nulls."))}};
    NameFile({});
    row.origin.losses.push_back({0, mismatches_[0].cause});
    return row;
  }

  PlanRef table_;
  const ExpandedColumns& expanded_;
  std::string file_;
  ColumnMask wanted_;
  std::vector<Mismatch> mismatches_;
  Reader reader_;
  bool filtered_ = false;  // So it may give no rows although it has some.
  bool started_ = false;
};

}  // namespace

Reader ReadFileColumns(const PlanRef& table, const ExpandedColumns& expanded, const std::string& file,
                       const ScanRequest& request, const BoundsTest& test) {
  return FileReader(table, expanded, file, request, test);
}

}  // namespace pqflow
