#include "format/arrow/stream_reader.h"

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/chunked_array.h>
#include <arrow/memory_pool.h>

#include <array>
#include <cstring>

#include "column/builder.h"
#include "column/chunks.h"
#include "format/arrow/lent_cells.h"
#include "format/parquet/arrow_columns.h"
#include "table/plan.h"
#include "value/list.h"
#include "value/type.h"

namespace pqflow {
namespace {

constexpr int64_t kPieceRows = 65'536;

bool HasZone(const arrow::DataType& type) {
  return type.id() == arrow::Type::TIMESTAMP &&
         !static_cast<const arrow::TimestampType&>(type).timezone().empty();
}

struct HeldArray final : Object {
  explicit HeldArray(std::shared_ptr<arrow::ArrayData> data) : data(std::move(data)) {}
  std::shared_ptr<arrow::ArrayData> data;
};

// Copies no text: a short one is read inside its view, which the next view pads.
Column BorrowedTexts(const arrow::StringViewArray& array) {
  constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;
  const int64_t rows = array.length();
  const Ref<Vector> cells = Make<Vector>(Storage::kText, rows);
  cells->owners.emplace_back(Make<HeldArray>(array.data()));
  TextView* const texts = cells->values<TextView>();
  const auto* const views = array.raw_values();
  const bool has_nulls = array.null_count() > 0;
  TextView latest;  // Of the long texts, which often repeat.
  for (int64_t row = 0; row < rows; ++row) {
    if (has_nulls && array.IsNull(row)) {
      cells->SetNull(row);
    } else if (const auto& view = views[row]; view.is_inline()) {
      std::array<uint64_t, 2> words{};
      std::memcpy(words.data(), &view, sizeof words);
      const uint32_t flags = (((words[0] | words[1]) & kHighBits) == 0 ? TextView::kAscii : 0) |
                             (row + 1 < rows ? TextView::kPadded : 0);
      texts[row] = {reinterpret_cast<const char*>(view.inline_data()), static_cast<uint32_t>(view.size()),
                    flags};
    } else {
      const std::string_view text = array.GetView(row);
      if (text.data() != latest.data || text.size() != latest.size) latest = TextView::Of(text);
      texts[row] = latest;
    }
  }
  return cells;
}

// For a timestamp with a zone, Arrow holds the instant in UTC.
Column CellsOf(const arrow::Array& array) {
  if (array.type_id() == arrow::Type::STRING_VIEW)
    return BorrowedTexts(static_cast<const arrow::StringViewArray&>(array));
  Column cells = ColumnOfArrowArray(array);
  if (!HasZone(*array.type())) return cells;
  ColumnBuilder zoned(cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    const Lazy cell = cells.At(row);
    const bool is_moment = cell.is_value() && !cell.value().IsNull();
    zoned.Append(is_moment ? Moment{Kind::kDateTimeZone, 0, cell.value().AsMoment().ticks} : cell);
  }
  return zoned.Finish();
}

template <class T>
T Checked(arrow::Result<T> result, const std::string& name) {
  if (result.ok()) return result.MoveValueUnsafe();
  throw Fault{Error("DataSource.Error",
                    Format("We cannot read the input '{}': {}", name, result.status().message()))};
}

// Null if it cannot be exported again.
Ref<const LentArray> Lend(const arrow::Array& array) {
  ArrowArray cells{};
  ArrowSchema type{};
  if (!arrow::ExportArray(array, &cells, &type).ok()) return nullptr;
  const Ref<LentArray> lent = Make<LentArray>();
  lent->format = type.format;
  type.release(&type);
  lent->offset = cells.offset;
  lent->buffers.assign(cells.buffers, cells.buffers + cells.n_buffers);
  lent->owner = std::shared_ptr<void>(nullptr, [cells](void*) mutable { cells.release(&cells); });
  return lent;
}

// One column of one of the stream's batches.
class Source {
 public:
  explicit Source(std::shared_ptr<arrow::Array> array) : array_(std::move(array)) {
    // Every slice of these would convert all the items or the whole dictionary.
    const arrow::Type::type id = array_->type()->storage_id();
    if (arrow::is_nested(id) || arrow::is_dictionary(id)) {
      whole_ = CellsOf(*array_);
    } else {
      lent_ = Lend(*array_);
    }
  }

  Column Slice(int64_t begin, int64_t count) const {
    if (!whole_.absent()) return whole_.Slice(begin, count);
    return WithLender(CellsOf(*array_->Slice(begin, count)), lent_, begin);
  }

 private:
  std::shared_ptr<arrow::Array> array_;
  Column whole_;
  Ref<const LentArray> lent_;
};

struct Piece {
  std::shared_ptr<const std::vector<Source>> columns;
  int64_t begin = 0, end = 0;
};

Reader ReadPiece(Piece piece, ColumnMask wanted, int64_t batch_rows) {
  return
      [piece = std::move(piece), wanted = std::move(wanted), batch_rows]() mutable -> std::optional<Batch> {
        const int64_t count = std::min(batch_rows, piece.end - piece.begin);
        if (count == 0) return std::nullopt;
        Batch batch{static_cast<size_t>(count), std::vector<Column>(wanted.size())};
        for (size_t column = 0; column < wanted.size(); ++column) {
          if (wanted[column]) batch.columns[column] = (*piece.columns)[column].Slice(piece.begin, count);
        }
        piece.begin += count;
        return batch;
      };
}

// Converting no cells shows whether the type is known.
void CheckType(const arrow::Field& field, const std::string& name) {
  try {
    ColumnOfArrowArray(*Checked(arrow::MakeEmptyArray(field.type(), arrow::system_memory_pool()), name));
  } catch (const Fault&) {
    throw NotImplemented(Format("The Arrow type {}, in the column '{}' of the input '{}',",
                                field.type()->ToString(), field.name(), name),
                         "Cast the column to another type, or leave it out.");
  }
}

Value TableOf(Context& context, const std::string& name, const arrow::ChunkedArray& rows) {
  std::vector<std::string> names;
  std::vector<Value> types;
  for (const auto& field : rows.type()->fields()) {
    CheckType(*field, name);
    names.push_back(field->name());
    types.push_back(HasZone(*field->type()) ? Nullable(PrimitiveType(Kind::kDateTimeZone))
                                            : TypeOfArrowField(*field));
  }
  const auto pieces = std::make_shared<std::vector<Piece>>();
  for (const auto& batch : rows.chunks()) {
    const auto columns = std::make_shared<std::vector<Source>>();
    for (auto& array :
         Checked(static_cast<const arrow::StructArray&>(*batch).Flatten(arrow::system_memory_pool()), name))
      columns->emplace_back(std::move(array));
    for (int64_t begin = 0; begin < batch->length(); begin += kPieceRows)
      pieces->push_back({columns, begin, std::min(begin + kPieceRows, batch->length())});
  }
  const auto batch_rows = static_cast<int64_t>(context.settings.batch_rows);
  const Scanner scanner = [pieces, batch_rows](const ScanRequest& request) -> Pieces {
    return [pieces, batch_rows, wanted = request.columns, next = size_t{0}]() mutable {
      return next == pieces->size() ? Reader() : ReadPiece((*pieces)[next++], wanted, batch_rows);
    };
  };
  return MakePlan(context, Format("Read the input {}", name),
                  TableType(MakeNames(std::move(names)), std::move(types)), {}, scanner);
}

}  // namespace

Value ReadArrowStream(Context& context, const std::string& name, ArrowArrayStream* stream) {
  const std::shared_ptr<arrow::ChunkedArray> all = Checked(arrow::ImportChunkedArray(stream), name);
  if (all->type()->id() == arrow::Type::STRUCT) return TableOf(context, name, *all);
  CheckType(arrow::Field(name, all->type()), name);
  std::vector<Column> parts;
  for (const auto& chunk : all->chunks()) parts.push_back(CellsOf(*chunk));
  return parts.empty() ? MakeList({}) : ListOfColumn(Concatenate(parts));
}

}  // namespace pqflow
