#include "format/arrow/lent_cells.h"

#include <algorithm>

namespace pqflow {
namespace {

// It rides among a vector's owners, which other vectors inherit, so it says which one it is about.
struct Note final : Object {
  Note(LentCells lent, const Vector& cells)
      : lent(std::move(lent)), storage(cells.storage), data(cells.data), states(cells.states) {}

  LentCells lent;
  Storage storage;
  Ref<Buffer> data;
  std::vector<CellState> states;
};

bool IsPlain(const Column& cells) {
  return cells.flat() && cells.storage() != Storage::kBoxed && cells.vector().errors.empty();
}

}  // namespace

Column WithLender(const Column& cells, Ref<const LentArray> array, int64_t begin) {
  if (!IsPlain(cells)) return cells;
  const Ref<Vector> noted = Make<Vector>(cells.vector());
  const LentCells lent{std::move(array), begin, static_cast<int64_t>(cells.size()),
                       std::ranges::count(noted->states, CellState::kNull)};
  noted->owners.emplace_back(Make<Note>(lent, *noted));
  return noted;
}

LentCells LenderOf(const Column& cells) {
  const Vector& vector = cells.vector();
  if (!IsPlain(cells) || vector.owners.empty()) return {};
  const auto* note = dynamic_cast<const Note*>(vector.owners.back().get());
  const bool same = note != nullptr && note->data == vector.data && note->storage == vector.storage &&
                    note->lent.length == static_cast<int64_t>(cells.size()) && note->states == vector.states;
  return same ? note->lent : LentCells();
}

}  // namespace pqflow
