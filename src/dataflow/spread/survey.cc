#include "dataflow/spread/survey.h"

#include <algorithm>

#include "dataflow/spread/placement.h"
#include "dataflow/spread/refusal.h"
#include "dataflow/spread/rerouting.h"
#include "table/scan.h"
#include "value/binary.h"

namespace pqflow {
namespace {

constexpr int64_t kUnknownBytes = 64'000'000;  // Such as a folder's.

TestedScanner NoRows(std::function<void(const ColumnMask&, const BoundsTest&)> note) {
  return [note = std::move(note)](const ScanRequest& request, const BoundsTest& test) {
    note(request.columns, test);
    return OnePiece(nullptr);
  };
}

class EmptySupply final : public Supply {
 public:
  explicit EmptySupply(StepSurvey& survey) : survey_(survey) {}

  TestedScanner Rows(const Step& source, size_t number) override {
    survey_.sources.push_back({&source});
    return NoRows([this, number](const ColumnMask& columns, const BoundsTest& test) {
      survey_.fed_columns = columns;
      survey_.sources[number].test = test;
    });
  }
  bool TakesWhole(const Step& input, size_t /*number*/) override {
    survey_.sources.push_back({&input, /*whole=*/true});
    return false;
  }
  TestedScanner RightTable(const Step& join) override {
    return NoRows([this, &join](const ColumnMask& columns, const BoundsTest& /*test*/) {
      ColumnMask& all =
          survey_.right_tables.try_emplace(join.inputs[1], &join, columns).first->second.columns;
      std::ranges::transform(all, columns, all.begin(), std::logical_or());
    });
  }

 private:
  StepSurvey& survey_;
};

// Gives each row its number as its line, which follows it through filters. It stops if those read much.
class NumberedFiles final : public Supply {
 public:
  explicit NumberedFiles(Batch rows) : rows_(std::move(rows)) { rows_.origin = {.first_line = 1}; }

  size_t given() const { return given_; }

  TestedScanner Rows(const Step& source, size_t /*number*/) override {
    return [this, &context = source.plan->context()](const ScanRequest& /*request*/,
                                                     const BoundsTest& /*test*/) {
      return OnePiece([this, &context]() -> std::optional<Batch> {
        constexpr size_t kRowsAtOnce = 64;
        const size_t count = std::min(kRowsAtOnce, rows_.rows - given_);
        const int64_t read = ActivityScope::Current()->measures().bytes_read;
        if (count == 0 || !WhatPreventsSpreading(context, read).empty()) return std::nullopt;
        return rows_.Slice(std::exchange(given_, given_ + count), count);
      });
    };
  }

 private:
  Batch rows_;
  size_t given_ = 0;
};

}  // namespace

StepSurvey::StepSurvey(const std::string& output, const Step& top, const ColumnMask& columns,
                       const Step* fed) {
  Rerouting rerouting(top.plan->context(), output);
  EmptySupply supply(*this);
  for (const Reader reader = ReadSerially(*rerouting.Reroute(top, fed, supply), {columns}); reader();) {
  }
}

Weighing::Weighing(Context& context, std::string output) : context_(context), output_(std::move(output)) {
  for (const std::vector<ListedFile>& listing : context.losses->Files().listings) {
    for (const ListedFile& file : listing) listed_sizes_.emplace(file.path, file.size);
  }
}

WeighedSource Weighing::Weigh(const StepSurvey::Source& source) {
  if (source.whole) return {.sizes = {1 + BytesUnder(*source.step)}};
  try {
    if (source.step->kind == Step::Kind::kPerFile) return WeighFiles(*source.step);
    SourceParts parts = PartsOf(*source.step);
    return {std::move(parts.state), parts.sizes(source.test)};
  } catch (const Error&) {
    throw CannotSpread("finding the files fails");  // The driver then meets the error in its proper order.
  }
}

int64_t Weighing::BytesUnder(const Step& step) const {
  const Step* source = &step;
  while (!source->inputs.empty()) source = source->inputs[0];
  const auto* file = FactsOf<FilePieces>(*source->plan);
  if (file == nullptr || !source->has_files) return 0;
  const Binary& binary = file->binary.AsBinary();
  const auto listed = listed_sizes_.find(binary.Path());
  return listed != listed_sizes_.end() ? listed->second : static_cast<int64_t>(binary.Size());
}

WeighedSource Weighing::WeighFiles(const Step& per_file) {
  Rerouting listing(context_, output_);
  const FileTable table(per_file);
  losses.push_back({context_.losses->TakeExtract()});
  if (const std::string why = WhatPreventsSpreading(context_, listing.Finish().measures.bytes_read);
      !why.empty())
    throw CannotSpread(why);

  // A file that a filter drops weighs nothing.
  Rerouting filtering(context_, output_);
  NumberedFiles numbered(table.rows);
  std::vector<bool> is_read(table.rows.rows);
  const Reader reader =
      ReadSerially(*filtering.Reroute(per_file, nullptr, numbered), {per_file.plan->NoColumns()});
  while (const std::optional<Batch> batch = reader()) {
    for (size_t row = 0; row < batch->rows; ++row) is_read.at(batch->origin.Line(row) - 1) = true;
  }
  losses.push_back({context_.losses->TakeExtract(), /*met_again=*/true});

  WeighedSource weighed{table.state};
  for (size_t row = 0; row < table.rows.rows; ++row) {
    int64_t bytes = kUnknownBytes;
    if (const Value& file = table.files[row]; !file.IsNull()) {
      const auto listed = listed_sizes_.find(files.emplace(file.AsBinary().Path(), file).first->first);
      if (listed != listed_sizes_.end()) bytes = 1 + listed->second;
    }
    weighed.sizes.push_back(is_read[row] || row >= numbered.given() ? bytes : 0);
  }
  return weighed;
}

}  // namespace pqflow
