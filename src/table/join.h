// table/join.h: hash joins. The right table is the lookup, and the left streams past it a piece at a time.
//
// Rows follow the left table, and right rows without a match come last. Null matches null.
#pragma once

#include <string>

#include "table/row_keys.h"

namespace pqflow {

// In the order of M's constants.
enum class JoinKind : uint8_t {
  kInner,
  kLeftOuter,
  kRightOuter,
  kFullOuter,
  kLeftAnti,
  kRightAnti,
  kLeftSemi,
  kRightSemi
};

inline bool KeepsPairs(JoinKind kind) { return kind <= JoinKind::kFullOuter; }
inline bool KeepsLoneLeft(JoinKind kind) {
  return kind == JoinKind::kLeftOuter || kind == JoinKind::kFullOuter || kind == JoinKind::kLeftAnti;
}
// These kinds must see the whole left table before they know their last rows.
inline bool KeepsLoneRight(JoinKind kind) {
  return kind == JoinKind::kRightOuter || kind == JoinKind::kFullOuter || kind == JoinKind::kRightAnti ||
         kind == JoinKind::kRightSemi;
}

inline constexpr size_t kMostRowsReadInTurn = 4096;  // Of the right table.

struct JoinSpec {
  std::string label;
  JoinKind kind = JoinKind::kInner;
  PlanRef left;
  RowKey left_key;
  PlanRef right;
  RowKey right_key;
  std::vector<int> right_columns;  // Those that the result shows.
  // Power Query reads two small tables in turn. If the left is not the longer, pairs then come as their later
  // row is read, and left rows without a match come last of all.
  bool reads_in_turn = false;
};

// The left table's columns, then the right's. Throws if a name comes twice.
PlanRef Join(JoinSpec spec);
// The left table's columns, then each row's matches as a table. Right rows without a match share one row.
PlanRef NestedJoin(JoinSpec spec, const std::string& column);

}  // namespace pqflow
