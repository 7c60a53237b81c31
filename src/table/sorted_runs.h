// table/sorted_runs.h: sorts a table of any size on several threads.
//
// Each chunk is sorted alone and packed in small blocks. The blocks' first keys are sorted in turn, which
// cuts the result into pieces; a piece reads the few blocks of each run that may hold its rows.
#pragma once

#include <variant>

#include "table/sort.h"

namespace pqflow {

// What the cells of each key have shown, as bits. Those of several chunks add up.
using KeyTraits = std::vector<unsigned>;
// Settles the keys that it can use.
KeyTraits TraitsOfKeys(std::vector<SortKey>& keys);
void AddTraits(KeyTraits& all, const KeyTraits& more);
// Whether chunks with such keys can be sorted apart.
bool HaveOneOrder(const KeyTraits& traits);

// The sorted pieces. Or else all the rows, to be sorted at once: if they are few, or if their keys need
// SortRows' rules for errors and comparers. Rows with equal keys are then still in their order.
std::variant<Pieces, Batch> SortInRuns(const Plan& input, const ColumnMask& columns, const RowOrder& order);

}  // namespace pqflow
