#include "library/formats/excel.h"

#include <algorithm>

#include "eval/loss_report.h"
#include "eval/operations.h"
#include "format/excel/range_reader.h"
#include "format/numbered_names.h"
#include "library/arguments.h"
#include "library/table/table_functions.h"
#include "table/operators.h"
#include "table/scan.h"

namespace pqflow {
namespace {

struct Options {
  bool use_headers = false, delay_types = false, infer_dimensions = false;
};

bool Flag(const Value& flag) { return !flag.IsNull() && flag.AsLogical(); }

Options OptionsFrom(const Value& use_headers, const Value& delay_types) {
  if (!use_headers.Is(Kind::kRecord)) return {Flag(use_headers), Flag(delay_types)};
  return {Flag(Option(use_headers, "UseHeaders")),
          Flag(delay_types) || Flag(Option(use_headers, "DelayTypes")),
          Flag(Option(use_headers, "InferSheetDimensions"))};
}

Value ReadItem(Context& context, const Workbook& workbook, const WorkbookItem& item, Options options) {
  if (const Value file = workbook.package().file(); !file.IsNull())
    context.losses->NoteSheet(file.AsString(), item.name);
  const SheetRange range(context, workbook, item,
                         {.infer_area = options.infer_dimensions, .will_ask_types = !options.delay_types});
  const bool promote = options.use_headers && item.kind != WorkbookItem::Kind::kTable;
  std::vector<std::string> names = TableTypeFrom({}, range.width()).AsType().names->all();
  std::copy_n(item.columns.begin(), std::min(item.columns.size(), names.size()), names.begin());
  const Value type =
      TableType(MakeNames(NumberRepeats(std::move(names), 1)),
                options.delay_types ? std::vector<Value>() : range.ColumnTypes(promote ? 1 : 0));
  Value table = WithFile(
      MakePlan(context, "Read Excel", type, {},
               [range](const ScanRequest& request) { return OnePiece(range.Read(request.columns)); }),
      workbook.package().file());
  if (!promote) return table;
  return LibraryFunction(context, "Table.PromoteHeaders")(table, MakeRecord({{"PromoteAllScalars", true}}));
}

std::string ItemKey(const WorkbookItem& item) {
  return item.scope.empty() ? item.name : item.scope + "!" + item.name;
}

const char* KindText(const WorkbookItem& item) {
  return std::array{"Sheet", "Table", "DefinedName"}[static_cast<size_t>(item.kind)];
}

// For a query that asks for a sheet which this file lacks.
std::string KeyHint(const Workbook& workbook) {
  constexpr size_t kMostShown = 20;
  const Value file = workbook.package().file();
  std::string hint = file.IsNull() ? "The workbook has" : Format("The workbook '{}' has", file.AsString());
  const std::vector<WorkbookItem>& items = workbook.items();
  for (size_t index = 0; index < std::min(items.size(), kMostShown); ++index) {
    hint += Format("{} \"{}\" ({})", index > 0 ? "," : "", ItemKey(items[index]), KindText(items[index]));
  }
  return hint + (items.size() > kMostShown ? Format(" and {} more.", items.size() - kMostShown) : ".");
}

Value NavigationType(const Workbook& workbook) {
  const Value& text = PrimitiveType(Kind::kText);
  Type type = TableType(MakeNames({"Name", "Data", "Item", "Kind", "Hidden"}),
                        {text, PrimitiveType(Kind::kTable), text, text, PrimitiveType(Kind::kLogical)})
                  .AsType();
  type.keys = {{.columns = {"Item", "Kind"}, .primary = true}};
  return MakeType(type).WithMetadata(MakeRecord({{kKeyHintField, KeyHint(workbook)}}));
}

Value ExcelWorkbook(Context& context, Arguments arguments) {
  const Options options = OptionsFrom(arguments[1], arguments[2]);
  const Ref<const Workbook> workbook = Make<Workbook>(arguments[0].AsBinary());
  std::vector<std::string> names;
  for (const WorkbookItem& item : workbook->items()) names.push_back(item.name);
  names = NumberRepeats(std::move(names), 1);
  std::vector<std::vector<Lazy>> rows;
  for (const WorkbookItem& item : workbook->items()) {
    rows.push_back({names[rows.size()], Defer([&context, workbook, &item, options] {
                      return ReadItem(context, *workbook, item, options);
                    }),
                    ItemKey(item), KindText(item), item.hidden});
  }
  return FromCells(context, NavigationType(*workbook), rows);
}

}  // namespace

void AddExcel(Library& library) {
  library.Function({"Excel.Workbook(workbook as binary, optional useHeaders as any, optional delayTypes as "
                    "nullable logical) "
                    "as table",
                    "Lists the sheets, tables and named ranges of an .xlsx or .xlsm file, each with its "
                    "data. `useHeaders` "
                    "may be a record of UseHeaders, DelayTypes and InferSheetDimensions."},
                   ExcelWorkbook);
}

}  // namespace pqflow
