#include "dataflow/spread/wire.h"

#include <algorithm>

#include "dataflow/spread/refusal.h"
#include "storage/network/secrets.h"
#include "table/operators.h"
#include "table/scan.h"
#include "value/binary.h"
#include "value/list.h"
#include "value/record.h"

namespace pqflow {

static auto Fields(TableKey& key) { return std::tie(key.columns, key.primary); }

namespace {

// A value may hold itself, and a list need not end.
constexpr size_t kMostDepth = 200;
constexpr size_t kMostItems = size_t{1} << 22;
constexpr size_t kMostBytes = size_t{1} << 30;

enum class Form : uint8_t { kCell, kAnnotated, kParts };
enum class Shape : uint8_t { kAbsent, kConstant, kCells };

Fault CannotMove(std::string_view what) {
  return CannotSpread(Format("a cell that would move between machines holds {}", what));
}

auto FieldsBesideNames(Type& type) {
  return std::tie(type.kind, type.nullable, type.claim, type.facets, type.item, type.types, type.optional,
                  type.open, type.result, type.keys, type.partition_key);
}

// Its rows would be read for nothing if a later step drops the cell.
bool ReadsSource(const Plan& table) {
  CheckStack();
  if (table.buffered) return false;
  return !table.file.IsNull() || table.stored ||
         std::ranges::any_of(table.inputs(), [](const PlanRef& input) { return ReadsSource(*input); });
}

Error WithoutKnownSecrets(Error error) {
  ErrorData& data = error.Edit();
  for (Value* value : {&data.message, &data.detail}) {
    if (value->Is(Kind::kText)) *value = Secrets::Redact(value->AsString());
  }
  for (std::string* text : {&data.excerpt, &data.file, &data.value, &data.hint, &data.more})
    *text = Secrets::Redact(std::move(*text));
  return error;
}

}  // namespace

void Packer::PutBytes(std::string_view bytes) {
  Put(bytes.size());
  out_.Wrote(std::ranges::copy(bytes, out_.Room(bytes.size())).out);
}

std::string_view Unpacker::TakeText() {
  const auto size = Take<size_t>();
  return {std::exchange(next_, next_ + size), size};
}

// The size of the cells' bytes, those bytes, and then what they refer to.
void Packer::PutWithUnpacked(const std::function<void(Unpacked&)>& write) {
  if (++depth_ > kMostDepth || out_.size() > kMostBytes) throw CannotMove("too large a value");
  Put(size_t{0});
  const size_t start = out_.size();
  Unpacked unpacked;
  write(unpacked);
  const size_t size = out_.size() - start;
  std::memcpy(out_.Room(0) - size - sizeof size, &size, sizeof size);
  Put(unpacked.sites);
  Put(unpacked.cells.size());
  for (const Lazy& cell : unpacked.cells) PutUnpacked(cell);
  --depth_;
}

void Unpacker::GetWithUnpacked(const std::function<void(const char*& bytes, const Unpacked&)>& read) {
  const char* bytes = TakeText().data();
  Unpacked unpacked{.sites = Take<std::vector<const Site*>>()};
  for (auto left = Take<size_t>(); left > 0; --left) unpacked.cells.push_back(TakeUnpacked());
  read(bytes, unpacked);
}

void Packer::PutCells(const std::vector<Lazy>& cells) {
  PutWithUnpacked([&](Unpacked& unpacked) {
    Put(cells.size());
    for (const Lazy& cell : cells) WriteCell(cell, out_, unpacked);
  });
}

std::vector<Lazy> Unpacker::TakeCells() {
  std::vector<Lazy> cells;
  GetWithUnpacked([&](const char*& bytes, const Unpacked& unpacked) {
    for (auto left = TakeBytes<size_t>(bytes); left > 0; --left) cells.push_back(ReadCell(bytes, unpacked));
  });
  return cells;
}

void Packer::PutUnpacked(const Lazy& cell) {
  if (cell.IsPending()) {
    Put(Form::kCell);
    return PutCells({cell.Settle()});
  }
  const Value& value = cell.Settle().value();
  if (purpose_ == Purpose::kReport && !(value.Is(Kind::kBinary) && value.AsBinary().Path().empty())) {
    Put(Form::kCell);
    return Put(value.kind() < Kind::kBinary ? value.Plain() : Value());
  }
  if (value.annotated() && purpose_ == Purpose::kRows) {
    Put(Form::kAnnotated);
    return PutCells({value.Plain(), value.Metadata(), value.AscribedType()});
  }
  Put(Form::kParts);
  try {
    PutParts(value);
  } catch (const Error&) {
    throw CannotMove("a list, table or binary that fails when it is read");
  }
}

Lazy Unpacker::TakeUnpacked() {
  const auto form = Take<Form>();
  if (form == Form::kParts) return TakeParts();
  const std::vector<Lazy> cells = TakeCells();
  if (form == Form::kCell) return cells[0];
  return cells[0].value().WithMetadata(cells[1].value()).WithAscribedType(cells[2].value());
}

void Packer::PutParts(const Value& value) {
  Put(value.kind());
  switch (value.kind()) {
    case Kind::kBinary:
      if (!value.AsBinary().Path().empty()) throw CannotMove("a file");
      return PutBytes(value.AsBinary().Load()->view());
    case Kind::kList:
      if (value.AsList().At(kMostItems)) throw CannotMove("too long a list");
      return PutCells(value.AsList().Items());
    case Kind::kRecord:
      Put(value.AsRecord().names()->all());
      return PutCells(value.AsRecord().fields());
    case Kind::kTable: {
      const PlanRef table = AsPlan(value);
      if (ReadsSource(*table)) throw CannotMove("the table of a file or a database");
      const Batch rows = ReadFirst(*table, kMostItems);
      if (rows.rows == kMostItems) throw CannotMove("too long a table");
      Put(table->type());
      return Put(rows);
    }
    case Kind::kType:
      return PutType(value.AsType());
    default:
      throw CannotMove("a function");
  }
}

Value Unpacker::TakeParts() {
  switch (Take<Kind>()) {
    case Kind::kBinary:
      return MakeBinary(TakeText());
    case Kind::kList:
      return MakeList(TakeCells());
    case Kind::kRecord: {
      NamesRef names = MakeNames(Take<std::vector<std::string>>());
      return MakeRecord(std::move(names), TakeCells());
    }
    case Kind::kTable: {
      auto type = Take<Value>();
      return FromBatch(*context_, std::move(type), Take<Batch>());
    }
    default:
      return TakeType();
  }
}

void Packer::PutType(const Type& type) {
  Put(FieldsBesideNames(const_cast<Type&>(type)));
  Put(type.names ? std::optional(type.names->all()) : std::nullopt);
}

Value Unpacker::TakeType() {
  Type type;
  auto fields = FieldsBesideNames(type);
  Get(fields);
  if (auto names = Take<std::optional<std::vector<std::string>>>()) type.names = MakeNames(std::move(*names));
  return MakeType(type);
}

void Packer::Put(const Error& error) {
  if (!error) return Put(Value());
  PutCells({purpose_ == Purpose::kReport ? WithoutKnownSecrets(error) : error});
}

void Unpacker::Get(Error& error) {
  if (const Lazy cell = TakeCells()[0]; cell.is_error()) error = cell.error();
}

void Packer::Put(const Column& column) {
  if (column.absent()) return Put(Shape::kAbsent);
  Put(column.constant() ? Shape::kConstant : Shape::kCells);
  Put(column.size());
  Put(column.former_type);
  if (column.constant()) return PutCells({column.vector().At(0)});
  const Column settled = column.Settle();
  std::vector<RowIndex> indices(settled.size());
  for (size_t row = 0; row < indices.size(); ++row) indices[row] = settled.Index(row);
  Put(settled.storage());
  PutWithUnpacked([&](Unpacked& unpacked) { WriteCells(settled.vector(), indices, out_, unpacked); });
}

void Unpacker::Get(Column& column) {
  const auto shape = Take<Shape>();
  if (shape == Shape::kAbsent) return;
  const auto size = Take<size_t>();
  auto former_type = Take<Value>();
  if (shape == Shape::kConstant) {
    column = Column::Constant(TakeCells()[0], size);
  } else {
    const auto cells = Make<Vector>(Take<Storage>(), size);
    if (cells->storage == Storage::kText) cells->owners.emplace_back(buffer_);
    GetWithUnpacked(
        [&](const char*& bytes, const Unpacked& unpacked) { ReadCells(bytes, unpacked, *cells, 0, size); });
    column = cells;
  }
  column.former_type = std::move(former_type);
}

void Packer::Put(const Batch& batch) {
  const Origin& origin = batch.origin;
  Put(std::tie(batch.rows, batch.columns, origin.file, origin.first_line, origin.lines));
  Put(origin.losses.size());
  const LossCause* last = nullptr;
  for (const RowLoss& loss : origin.losses) {
    const LossCause& cause = *loss.cause;
    Put(std::tie(loss.row, loss.value));
    Put(&cause != last);
    if (std::exchange(last, &cause) != &cause)
      Put(std::tie(cause.rule, cause.error, cause.extent, cause.columns));
  }
}

void Unpacker::Get(Batch& batch) {
  Origin& origin = batch.origin;
  auto fields = std::tie(batch.rows, batch.columns, origin.file, origin.first_line, origin.lines);
  Get(fields);
  Ref<const LossCause> cause;
  for (auto left = Take<size_t>(); left > 0; --left) {
    auto [row, value] = Take<std::pair<RowIndex, Value>>();
    if (Take<bool>()) {
      auto [rule, error, extent, columns] =
          Take<std::tuple<LossRule, Error, LossCause::Extent, std::vector<std::string>>>();
      cause = Make<LossCause>(rule, std::move(error), extent, std::move(columns));
    }
    origin.losses.push_back({row, cause, std::move(value)});
  }
}

}  // namespace pqflow
