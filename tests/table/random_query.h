// table/random_query.h: a seeded chain of table steps over tables with nulls, errors and mixed kinds.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "table/random_expression.h"

namespace pqflow {

// What a step does to the columns that later steps may name.
enum class Effect : uint8_t {
  kSame,
  kAdds,      // @x
  kReplaces,  // @a by @x
  kChanges,   // @a
  kRemoves,   // @a
  kOnly,      // @a and @b are left
  kGroups,    // @a, @x and @y are left
  kJoins,     // Those of @U are added.
  kUnpivots,  // @a and @b give way to @x and @y.
  kUnknown,   // The chain ends.
};

// In a pattern, `@` and a letter stands for:
//   T the table so far    U another table, with the columns @u and @v    V a table with @T's columns
//   a, b two of @T's columns; n, t one of numbers, one of text    x, y new names
//   r an expression of the row, for @x or @a    c a condition on the row    e an expression of the cell @a
//   k a small count    l a literal like @a's cells    o a direction    j a kind of join    g an aggregation
struct StepPattern {
  std::string_view text;
  Effect effect = Effect::kSame;
  size_t weight = 1;
};

// clang-format off
inline constexpr StepPattern kSteps[] = {
    {R"(Table.AddColumn(@T, "@x", each @r))", Effect::kAdds, 16},
    {R"(Table.AddColumn(@T, "@x", each Record.FieldCount(_) + Table.RowCount(@T)))", Effect::kAdds},
    {R"(Table.AddColumn(@T, "@x", (row) => Table.RowCount(Table.SelectRows(@T, each [@a] = row[@a]))))", Effect::kAdds},
    {R"(Table.AddColumn(@T, "@x", each try @T{[@a = [@a]]}?[@b]? otherwise [missing]?))", Effect::kAdds},
    {R"(Table.AddIndexColumn(@T, "@x", @k, 2))", Effect::kAdds, 2},
    {R"(Table.DuplicateColumn(@T, "@a", "@x"))", Effect::kAdds},
    {R"(Table.AddRankColumn(@T, "@x", {"@a", @o}, [RankKind = Number.Mod(@k, 3)]))", Effect::kAdds},
    {R"(Table.AddFuzzyClusterColumn(@T, "@t", "@x", [Threshold = 0.5]))", Effect::kAdds},
    {R"(Table.SelectRows(@T, each @c))", Effect::kSame, 3},
    {R"(Table.SelectRows(@T, each try @c otherwise true))", Effect::kSame, 5},
    {R"(Table.TransformColumns(@T, {"@a", each @e}))", Effect::kChanges, 6},
    {R"(Table.TransformColumns(@T, {{"@t", Text.Upper, type text}}, each _))"},
    {R"(Table.TransformColumnTypes(@T, {"@a", type text}))", Effect::kChanges},
    {R"(Table.TransformColumnTypes(@T, {{"@a", Int64.Type}, {"@b", type date}}))", Effect::kChanges},
    {R"(Table.TransformColumnTypes(@T, {"@a", type number}, "de-DE"))", Effect::kChanges},
    {R"(Table.ReplaceValue(@T, @l, @l, Replacer.ReplaceValue, {"@a", "@b"}))"},
    {R"(Table.ReplaceValue(@T, each [@a], each @r, Replacer.ReplaceValue, {"@a"}))", Effect::kChanges},
    {R"(Table.ReplaceValue(@T, "a", "é", Replacer.ReplaceText, {"@t"}))"},
    {R"(Table.ReplaceErrorValues(@T, {{"@a", @l}}))", Effect::kSame, 2},
    {R"(Table.RemoveRowsWithErrors(@T))", Effect::kSame, 2},
    {R"(Table.RemoveRowsWithErrors(@T, {"@a"}))"},
    {R"(Table.SelectRowsWithErrors(@T))"},
    {R"(Table.FillDown(@T, {"@a", "@b"}))", Effect::kSame, 2},
    {R"(Table.FillUp(@T, {"@a"}))"},
    {R"(Table.RemoveColumns(@T, "@a"))", Effect::kRemoves, 3},
    {R"(Table.SelectColumns(@T, {"@a", "@b"}))", Effect::kOnly, 3},
    {R"(@T[[@a], [@b]])", Effect::kOnly},
    {R"(Table.RenameColumns(@T, {"@a", "@x"}))", Effect::kReplaces},
    {R"(Table.ReorderColumns(@T, {"@b", "@a"}))"},
    {R"(Table.SplitColumn(@T, "@a", Splitter.SplitTextByDelimiter(","), {"@x", "@y"}))", Effect::kReplaces},
    {R"(Table.CombineColumns(Table.DuplicateColumn(@T, "@t", "@y"), {"@a", "@y"}, Combiner.CombineTextByDelimiter(";"), "@x"))", Effect::kReplaces},
    {R"(Table.ExpandRecordColumn(Table.CombineColumnsToRecord(@T, "@y", {"@a"}), "@y", {"@a"}, {"@x"}))", Effect::kReplaces},
    {R"(Table.ExpandRecordColumn(Table.AddColumn(@T, "@y", each [@x = @r]), "@y", {"@x"}))", Effect::kAdds},
    {R"(Table.ExpandListColumn(Table.AddColumn(@T, "@x", each if @c then {@r, @r} else {}), "@x"))", Effect::kAdds},
    {R"(Table.ExpandTableColumn(Table.AddColumn(@T, "@x", each if @c then Table.FirstN(@U, 2) else null), "@x", {"@u", "@v"}))", Effect::kJoins},
    {R"(Table.FirstN(@T, 3 * @k))"}, {R"(Table.FirstN(@T, each @c))"}, {R"(Table.LastN(@T, 2 * @k))"},
    {R"(Table.Skip(@T, @k))"}, {R"(Table.Skip(@T, each @c))"}, {R"(Table.Range(@T, @k, 9))"},
    {R"(Table.RemoveFirstN(@T, @k))"}, {R"(Table.RemoveLastN(@T, @k))"}, {R"(Table.RemoveRows(@T, @k, 1))"},
    {R"(Table.AlternateRows(@T, @k, 1, 2))"}, {R"(Table.ReverseRows(@T))"}, {R"(Table.Repeat(@T, 2))"},
    {R"(Table.InsertRows(@T, @k, Table.ToRecords(@V)))"}, {R"(Table.ReplaceRows(@T, @k, 1, Table.ToRecords(@V)))"},
    {R"(Table.Buffer(@T))"}, {R"(Table.StopFolding(@T))"}, {R"(Table.View(@T, []))"}, {R"(@T & @V)"},
    {R"(Table.Combine({@V, @T, @U}))", Effect::kJoins, 2},
    {R"(Table.Combine(Table.Split(@T, 1 + @k) & {@V}))"},
    {R"(Table.Combine(Table.SplitAt(@T, @k)))"},
    {R"(Table.Combine(Table.Partition(@T, "@a", 3, each Text.Length(Text.From(_) ?? ""))))"},
    {R"(Table.FromPartitions("@x", {{@l, @T}, {@l, @V}}))", Effect::kAdds},
    {R"(Table.FromRecords(Table.TransformRows(@T, each _ & [@x = @r]), Table.ColumnNames(@T) & {"@x"}))", Effect::kAdds},
    {R"(Table.FromRows(Table.ToRows(@T), Table.ColumnNames(@T)))"},
    {R"(Table.FromColumns(Table.ToColumns(@T), Table.ColumnNames(@T)))"},
    {R"(Table.PromoteHeaders(Table.DemoteHeaders(@T)))"},
    {R"(Table.Transpose(Table.Transpose(@T), Table.ColumnNames(@T)))"},
    {R"(Table.Sort(@T, {{"@a", @o}, {"@b", @o}}))", Effect::kSame, 3},
    {R"(Table.Sort(@T, {each @r, @o}))"},
    {R"(Table.Sort(@T, (p, q) => Value.Compare(p[@a], q[@a])))"},
    {R"(Table.MaxN(@T, "@a", 2 * @k))"}, {R"(Table.MinN(@T, "@a", each @c))"},
    {R"(Table.Distinct(@T))"}, {R"(Table.Distinct(@T, {"@a", "@b"}))", Effect::kSame, 2},
    {R"(Table.Distinct(@T, {"@t", Comparer.OrdinalIgnoreCase}))"}, {R"(Table.Distinct(@T, each @r))"},
    {R"(Table.RemoveMatchingRows(@T, {[@a = @l], [@a = @l]}, "@a"))"},
    {R"(Table.ReplaceMatchingRows(@T, {{[@a = @l], @T{0}}}, "@a"))"},
    {R"(Table.Group(@T, "@a", {{"@x", @g}, {"@y", @g}}))", Effect::kGroups, 4},
    {R"(Table.Group(@T, {"@b", "@a"}, {{"@x", @g}, {"@y", @g}}, Number.Mod(@k, 2)))", Effect::kGroups, 2},
    {R"(Table.Group(@T, "@a", {{"@x", @g}, {"@y", @g}}, Number.Mod(@k, 2), (p, q) => Value.Compare(p, q)))", Effect::kGroups},
    {R"(Table.ExpandTableColumn(Table.Group(@T, "@a", {"all", each _}), "all", {"@b", "@a"}, {"@x", "@y"}))", Effect::kGroups, 2},
    {R"(Table.Combine(Table.Group(@T, "@a", {"all", each Table.AddIndexColumn(_, "@x")})[all]))", Effect::kAdds},
    {R"(Table.Join(@T, "@a", @U, "@u", @j))", Effect::kJoins, 3},
    {R"(Table.Join(@U, {"@u", "@v"}, @T, {"@a", "@b"}, @j))", Effect::kJoins},
    {R"(Table.ExpandTableColumn(Table.NestedJoin(@T, "@a", @U, "@u", "@x"), "@x", {"@u", "@v"}))", Effect::kJoins, 3},
    {R"(Table.ExpandTableColumn(Table.NestedJoin(@T, "@a", @U, "@u", "@x", @j), "@x", {"@u", "@v"}))", Effect::kJoins, 2},
    {R"(Table.NestedJoin(@T, "@a", @T, "@a", "@x", @j))", Effect::kAdds},
    {R"(Table.AggregateTableColumn(Table.AddJoinColumn(@T, "@a", @U, "@u", "@y"), "@y", {{"@v", List.Max, "@x"}}))", Effect::kAdds},
    {R"(Table.FuzzyJoin(@T, "@t", @U, "@u", @j, [Threshold = 0.5]))", Effect::kJoins},
    {R"(Table.Unpivot(@T, {"@a", "@b"}, "@x", "@y"))", Effect::kUnpivots, 2},
    {R"(Table.UnpivotOtherColumns(@T, {"@a"}, "@x", "@y"))", Effect::kGroups},
    {R"(Table.Pivot(@T, {"a", "b", ""}, "@t", "@a"))", Effect::kUnknown},
    {R"(Table.Pivot(@T, {"a", "A"}, "@t", "@n", List.Sum))", Effect::kUnknown},
    {R"(Table.PromoteHeaders(@T, [PromoteAllScalars = true]))", Effect::kUnknown},
    {R"(Table.Profile(@T))", Effect::kUnknown},
    {R"(#table({"count", "cells", "row"}, {{Table.RowCount(@T), @T[@a], @T{@k}?}}))", Effect::kUnknown, 2},
    {R"(#table({"first", "last", "most"}, {{Table.First(@T), Table.Last(@T), Table.Max(@T, "@a")}}))", Effect::kUnknown},
    {R"(#table({"all", "any", "none"}, {{Table.MatchesAllRows(@T, each @c), Table.MatchesAnyRows(@T, each @c), Table.IsEmpty(@T)}}))", Effect::kUnknown},
    {R"(#table({"has", "at", "once"}, {{Table.Contains(@T, [@a = @l]), Table.PositionOf(@T, [@a = @l], 2), Table.IsDistinct(@T, "@a")}}))", Effect::kUnknown},
};

inline constexpr std::string_view kAggregations[] = {
    "each List.Sum([@n])", "each List.Sum([@n])", "each List.Average([@n])", "each List.Min([@b])", "each List.Max([@n])",
    "each Table.RowCount(_)", "Table.RowCount", "each List.Count(List.Distinct([@b]))", "each List.NonNullCount([@b])",
    "each Table.RowCount(Table.Distinct(_))", "each Text.Combine([@t], \";\")", "each List.First([@b])", "each _{0}[@b]",
    "each [@b]", "each _", "each List.Sum([@n]) / Table.RowCount(_)", "each Table.RowCount(Table.SelectRows(_, each @c))",
    "(rows) => List.Transform({0}, each rows[@b]{_})"};
// clang-format on

class QueryMaker {
 public:
  explicit QueryMaker(uint64_t seed) : random_(seed) {}

  // `start` is a pattern for a first step that changes no column.
  std::string Query(std::string_view start = {}) {
    for (size_t count = 3 + random_.Below(4); columns_.size() < count;) {
      columns_.push_back(
          {NewName(), columns_.size() < 2 ? kFamilies[columns_.size()] : random_.Pick(kFamilies)});
    }
    table_ = AddTable(columns_);
    if (!start.empty()) table_ = Define(Fill(start));
    for (size_t steps = 1 + random_.Below(kMostSteps); steps > 0 && columns_.size() >= 2; --steps) AddStep();
    return Format("let{}{}  Result = {}\nin Result", kDefinitions, steps_, table_);
  }

 private:
  static constexpr size_t kMostSteps = 6;
  static constexpr int kDepth = 3;

  std::string NewName() { return Format("c{}", names_++); }

  std::string Define(const std::string& expression) {
    std::string name = Format("Step{}", names_++);
    steps_ += Format("  {} = {},\n", name, expression);
    return name;
  }

  // One table, or several stacked, so that it comes in pieces whose storage differs.
  std::string AddTable(const std::vector<Operand>& columns) {
    std::string parts;
    for (size_t count = 1 + random_.Below(3); count > 0; --count)
      parts += TableLiteral(columns) + (count > 1 ? " &\n    " : "");
    return Define(parts);
  }

  std::string TableLiteral(const std::vector<Operand>& columns) {
    ExpressionMaker cells(random_, {});
    const bool has_nulls = random_.OneIn(2);
    const bool has_errors = random_.OneIn(4);
    std::string names, rows;
    for (const Operand& column : columns) names += Format("{}\"{}\"", names.empty() ? "" : ", ", column.text);
    for (size_t count = random_.Below(9); count > 0; --count) {
      std::string row;
      for (const Operand& column : columns) {
        std::string cell = has_nulls && random_.OneIn(5) ? "null" : cells.Literal(column.family);
        if (has_errors && random_.OneIn(10)) cell = Format("error \"cell {}\"", names_++);
        row += (row.empty() ? "" : ", ") + cell;
      }
      rows += Format("{}{{{}}}", rows.empty() ? "" : ", ", row);
    }
    const std::string table = Format("#table({{{}}}, {{{}}})", names, rows);
    return random_.OneIn(2) ? table : Format("Table.Buffer({})", table);
  }

  const StepPattern& PickStep() {
    size_t total = 0;
    for (const StepPattern& step : kSteps) total += step.weight;
    const StepPattern* step = kSteps;
    for (size_t left = random_.Below(total); left >= step->weight; ++step) left -= step->weight;
    return *step;
  }

  void AddStep() {
    for (size_t at = 0; at + 1 < columns_.size(); ++at)
      std::swap(columns_[at], columns_[at + random_.Below(columns_.size() - at)]);
    x_ = {NewName(), random_.Pick(kFamilies)};
    y_ = {NewName(), Family::kMixed};
    other_columns_ = {{NewName(), columns_[0].family}, {NewName(), columns_[1].family}};
    const StepPattern& step = PickStep();
    const bool computes = step.text.contains("@r") || step.text.contains("@e");
    if (!computes) x_.family = Family::kMixed;
    table_ = Define(Fill(step.text));
    Apply(step.effect);
  }

  void Apply(Effect effect) {
    switch (effect) {
      case Effect::kSame:
        break;
      case Effect::kAdds:
        columns_.push_back(x_);
        break;
      case Effect::kReplaces:
        columns_[0] = x_;
        break;
      case Effect::kChanges:
        columns_[0].family = x_.family;
        break;
      case Effect::kRemoves:
        columns_.erase(columns_.begin());
        break;
      case Effect::kOnly:
        columns_.resize(2);
        break;
      case Effect::kGroups:
        columns_ = {columns_[0], x_, y_};
        break;
      case Effect::kJoins:
        columns_.insert(columns_.end(), other_columns_.begin(), other_columns_.end());
        break;
      case Effect::kUnpivots:
        columns_[0] = x_;
        columns_[1] = y_;
        break;
      case Effect::kUnknown:
        columns_.clear();
        break;
    }
  }

  std::string Fill(std::string_view pattern) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at)
      text += pattern[at] == '@' ? Hole(pattern[++at]) : std::string(1, pattern[at]);
    return text;
  }

  std::string Hole(char letter) {
    switch (letter) {
      case 'T':
        return table_;
      case 'U':
        return AddTable(other_columns_);
      case 'V':
        return AddTable(columns_);
      case 'a':
        return columns_[0].text;
      case 'b':
        return columns_[1].text;
      case 'n':
        return ColumnOf(Family::kNumber);
      case 't':
        return ColumnOf(Family::kText);
      case 'u':
        return other_columns_[0].text;
      case 'v':
        return other_columns_[1].text;
      case 'x':
        return x_.text;
      case 'y':
        return y_.text;
      case 'r':
        return RowExpression(x_.family);
      case 'c':
        return RowExpression(Family::kLogical);
      case 'e':
        return ExpressionMaker(random_, {{"_", columns_[0].family}}).Expression(x_.family, kDepth);
      case 'k':
        return Format("{}", random_.Below(4));
      case 'l':
        return random_.OneIn(4) ? "null" : ExpressionMaker(random_, {}).Literal(columns_[0].family);
      case 'o':
        return random_.OneIn(2) ? "Order.Ascending" : "Order.Descending";
      case 'j':
        return Format("{}", random_.Below(random_.OneIn(2) ? 4 : 8));
      default:
        return Fill(random_.Pick(kAggregations));
    }
  }

  std::string ColumnOf(Family family) const {
    const auto found = std::find_if(columns_.begin(), columns_.end(),
                                    [&](const Operand& column) { return column.family == family; });
    return (found == columns_.end() ? columns_.back() : *found).text;
  }

  std::string RowExpression(Family family) {
    std::vector<Operand> fields = columns_;
    for (Operand& field : fields) field.text = "[" + field.text + "]";
    return ExpressionMaker(random_, std::move(fields)).Expression(family, kDepth);
  }

  Random random_;
  size_t names_ = 0;
  std::string steps_;
  std::string table_;
  std::vector<Operand> columns_;  // Shuffled for each step, which works on the first two.
  std::vector<Operand> other_columns_;
  Operand x_;
  Operand y_;
};

}  // namespace pqflow
