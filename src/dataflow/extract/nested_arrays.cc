#include "dataflow/extract/nested_arrays.h"

#include <set>

#include "column/builder.h"
#include "dataflow/extract/arrow_types.h"
#include "eval/loss_report.h"
#include "format/arrow/array_builder.h"
#include "value/list.h"
#include "value/record.h"
#include "value/table.h"

namespace pqflow {
namespace {

class Converter {
 public:
  Converter(const Context& context, const std::string& column, std::vector<Loss>& losses)
      : context_(context), column_(column), losses_(losses) {}

  ArrowColumn Convert(const std::string& name, std::vector<Column> parts, int depth) {
    if (depth > kMaxExtractedDepth) throw NestedTooDeeply();
    ArrowEvidence evidence;
    for (Column& part : parts) {
      context_.CheckCancelled();
      part = part.Settle();
      evidence.Merge(ArrowEvidence::Of(part, context_.locale));
    }
    const ArrowType type = evidence.type().value_or(ArrowType());
    ArrowColumn column = !type.IsNested()             ? Flat(parts, type)
                         : type.kind == Kind::kRecord ? Structs(parts, depth)
                                                      : Lists(parts, depth);
    column.field.name = name;
    return column;
  }

 private:
  void Lose(LossRule rule, Error error) const {
    if (error->column.empty()) error.Edit().column = column_;
    AddLoss(losses_, {rule, error});
  }

  void CheckEncoding(const Column& cells) const {
    const GarbledText& garbled = context_.losses->garbled;
    for (size_t row = 0; !garbled.empty() && row < cells.size(); ++row) {
      const Lazy cell = cells.At(row);
      if (!cell.value().Is(Kind::kText)) continue;
      if (const Error cause = garbled.Find(cell.value().AsText(), {})) Lose(LossRule::kWrongEncoding, cause);
    }
  }

  // Null for an error.
  Value ValueAt(const Column& cells, size_t row) const {
    const Lazy cell = cells.At(row);
    if (!cell.is_error()) return cell.value();
    Lose(RuleForErrorCell(cell.error()), cell.error());
    return {};
  }

  ArrowColumn Flat(const std::vector<Column>& parts, ArrowType type) const {
    ArrowColumn column{{.format = type.Spelling()}};
    for (const Column& part : parts) {
      ArrayBuilder builder(type.stored, part.size());
      if (part.size() > 0) {
        const Column stored = ToArrowCells(part, type, context_.locale);
        for (size_t row = stored.FirstError(); row < stored.size(); ++row) ValueAt(stored, row);
        CheckEncoding(part);
        builder.Append(stored);
      }
      column.chunks.push_back(builder.Finish());
    }
    return column;
  }

  ArrowColumn Lists(const std::vector<Column>& parts, int depth) {
    ArrowColumn column{{.format = "+L"}};
    std::vector<Column> items;
    for (const Column& part : parts) {
      Validity validity(part.size());
      const Ref<Buffer> offsets = Make<Buffer>((part.size() + 1) * sizeof(int64_t));
      offsets->As<int64_t>()[0] = 0;
      ColumnBuilder builder;
      for (size_t row = 0; row < part.size(); ++row) {
        if (const Value cell = ValueAt(part, row); cell.IsNull()) {
          validity.SetNull(row);
        } else {
          const Value list = cell.Is(Kind::kTable) ? cell.AsTable().Rows() : cell;
          for (const Lazy& item : list.AsList()) {
            context_.CheckCancelled();
            builder.Append(item);
          }
        }
        offsets->As<int64_t>()[row + 1] = static_cast<int64_t>(builder.size());
      }
      column.chunks.emplace_back(validity.Finish(part.size())).Add(offsets);
      items.push_back(builder.Finish());
    }
    Adopt(column, Convert("item", std::move(items), depth + 1));
    return column;
  }

  ArrowColumn Structs(const std::vector<Column>& parts, int depth) {
    ArrowColumn column{{.format = "+s"}};
    std::vector<std::string> names;
    std::set<std::string> known;
    NamesRef latest;
    for (const Column& part : parts) {
      Validity validity(part.size());
      for (size_t row = 0; row < part.size(); ++row) {
        if (const Value cell = ValueAt(part, row); cell.IsNull()) {
          validity.SetNull(row);
        } else if (std::exchange(latest, cell.AsRecord().names()) != cell.AsRecord().names()) {
          for (const std::string& name : latest->all()) {
            if (known.insert(name).second) names.push_back(name);
          }
        }
      }
      column.chunks.push_back(validity.Finish(part.size()));
    }
    for (const std::string& name : names) Adopt(column, Convert(name, Fields(parts, name), depth + 1));
    return column;
  }

  static std::vector<Column> Fields(const std::vector<Column>& parts, const std::string& name) {
    std::vector<Column> fields;
    for (const Column& part : parts) {
      ColumnBuilder builder(part.size());
      for (size_t row = 0; row < part.size(); ++row) {
        const Lazy cell = part.At(row);
        const Lazy* field = cell.value().Is(Kind::kRecord) ? cell.value().AsRecord().Find(name) : nullptr;
        builder.Append(field != nullptr ? *field : Lazy());
      }
      fields.push_back(builder.Finish());
    }
    return fields;
  }

  static void Adopt(ArrowColumn& parent, ArrowColumn child) {
    parent.field.children.push_back(std::move(child.field));
    for (size_t part = 0; part < child.chunks.size(); ++part)
      parent.chunks[part].children.push_back(std::move(child.chunks[part]));
  }

  const Context& context_;
  const std::string& column_;
  std::vector<Loss>& losses_;
};

}  // namespace

Fault NestedTooDeeply() {
  return {ExpressionError(Format("The result is nested more than {} levels deep.", kMaxExtractedDepth))
              .WithHint(
                  "Look for a value that contains itself, and remove the column or field that leads to it.")};
}

ArrowColumn ToNestedArrays(const Context& context, const std::string& name, std::vector<Column> parts,
                           std::vector<Loss>& losses) {
  return Converter(context, name, losses).Convert(name, std::move(parts), 0);
}

}  // namespace pqflow
