#include "dataflow/extract/extract.h"

#include <absl/cleanup/cleanup.h>

#include "dataflow/extract/arrow_output.h"
#include "dataflow/extract/nested_arrays.h"
#include "dataflow/losses/verdict.h"
#include "dataflow/outputs.h"
#include "eval/loss_report.h"
#include "value/binary.h"
#include "value/list.h"
#include "value/literal.h"
#include "value/record.h"

namespace pqflow {
namespace {

class Extractor {
 public:
  explicit Extractor(Context& context) : context_(context) {}

  Extraction Finish(const Value& value) {
    Extraction result;
    std::vector<LossSummary> counted;
    if (value.Is(Kind::kTable)) {
      const PlanRef table = AsPlan(value);
      Findings findings;
      result.value.content = std::make_shared<ArrowTable>(ToArrowTable(*table, findings));
      counted = Conclude(*table, {}, findings, /*empties=*/false);
    } else {
      result.value = Walk(value, 0);
      LossReport::Verdict verdict = context_.losses->Judge();
      if (!verdict.stopping.empty()) throw StopFor(verdict.stopping);
      counted = std::move(verdict.counted);
    }
    for (const LossSummary& loss : counted) {
      if (CanStop(loss.rule)) result.accepted_losses.push_back(AsCounted(loss));
    }
    return result;
  }

 private:
  Extracted Lose(LossRule rule, const Error& error) {
    context_.losses->Record({rule, error}, {.in_order = true});
    return {};
  }

  Extracted WalkCell(const Lazy& unsettled, int depth) {
    context_.CheckCancelled();
    const Lazy& cell = unsettled.Settle();
    if (cell.is_value()) return Walk(cell.value(), depth);
    return Lose(RuleForErrorCell(cell.error()), cell.error());
  }

  Extracted Walk(const Value& value, int depth) {
    if (depth > kMaxExtractedDepth) throw NestedTooDeeply();
    switch (value.kind()) {
      case Kind::kText: {
        const GarbledText& garbled = context_.losses->garbled;
        if (const Error cause = garbled.empty() ? Error() : garbled.Find(value.AsText(), {}))
          Lose(LossRule::kWrongEncoding, cause);
        return {value.Plain()};
      }
      case Kind::kBinary:
        return {value.AsBinary().Load()};
      case Kind::kList: {
        Extracted::Items items;
        for (const Lazy& item : value.AsList()) items.push_back(WalkCell(item, depth + 1));
        return {std::move(items)};
      }
      case Kind::kRecord: {
        const Record& record = value.AsRecord();
        Extracted::Fields fields{record.names()->all()};
        for (const Lazy& field : record.fields()) fields.values.push_back(WalkCell(field, depth + 1));
        return {std::move(fields)};
      }
      case Kind::kTable: {
        const PlanRef table = AsPlan(value);
        Findings findings;
        const Extracted::Rows rows = std::make_shared<ArrowTable>(ToArrowTable(*table, findings));
        RecordFindings(*table, findings);
        return {rows};
      }
      case Kind::kType:
        return {Value(ToLiteral(value))};
      case Kind::kFunction:
        return Lose(
            LossRule::kErrorCells,
            ExpressionError("A function cannot leave M.").WithHint("Call it, and return its result."));
      default:
        return {value.Plain()};
    }
  }

  Context& context_;
};

}  // namespace

Extraction Extract(Session& session, const decltype(RunRequest::on_query)& on_query) {
  Context& context = session.context();
  context.losses->guards_numbers = true;
  Extraction result;
  session.Guard([&] {
    const Query& query = OnlyOutput(session);
    Activity activity;
    const ActivityScope working(&activity);
    context.losses->Begin(query.name, {});
    on_query(query.name, &activity.progress);
    const absl::Cleanup unfollow = [&] { on_query(query.name, nullptr); };
    result = Extractor(context).Finish(query.value.Force());
  });
  return result;
}

}  // namespace pqflow
