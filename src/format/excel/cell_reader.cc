#include "format/excel/cell_reader.h"

#include <fast_float/fast_float.h>

#include <memory>

#include "format/excel/part_xml.h"
#include "value/date_symbols.h"
#include "value/number_parse.h"
#include "value/temporal_convert.h"

namespace pqflow {
namespace {

using Form = SheetCell::Form;

class CellReader {
 public:
  CellReader(const Workbook& workbook, const std::string& part, const Area& area, bool looks_outside)
      : workbook_(&workbook),
        styles_(workbook.styles()),
        area_(area),
        looks_outside_(looks_outside),
        xml_(workbook.package(), part) {
    xml_.ReadUpTo("sheetData");
  }

  Ref<const CellBlock> Next() {
    const pugi::xml_node rows = Ended() ? pugi::xml_node() : xml_.ReadItems("row");
    if (!rows) return nullptr;
    block_ = Make<CellBlock>();
    block_->cells.reserve(last_block_size_ + last_block_size_ / 8);
    for (pugi::xml_node row = rows.first_child(); row && !Ended(); row = row.next_sibling()) {
      if (LocalName(row.name()) == "row") ReadRow(row);
    }
    block_->last_row = std::min(row_, area_.last_row);
    last_block_size_ = block_->cells.size();
    return std::move(block_);
  }

 private:
  bool Ended() const { return row_ > area_.last_row && !looks_outside_; }

  Error Damaged(std::string_view cause) const {
    Error error = xml_.Damaged(cause);
    error.Edit().line = row_;
    return error;
  }

  void MoveToRow(std::optional<uint32_t> row) {
    if (!row || *row == 0 || *row > kSheetRows)
      throw Damaged(Format("a row's number is not 1 to {}", kSheetRows));
    if (*row < row_) throw Damaged(Format("row {} comes after row {}", *row, row_));
    row_ = *row;
  }

  void ReadRow(pugi::xml_node row) {
    const pugi::xml_attribute number = row.attribute("r");
    if (number) {
      MoveToRow(ParseIndex(number.value()));
    } else {  // Its cells may still say where it is.
      const char* reference = Child(row, "c").attribute("r").value();
      TakeColumn(reference);
      MoveToRow(ParseIndex(reference).value_or(row_ + 1));
    }
    row_inside_ = row_ >= area_.first_row && row_ <= area_.last_row;
    if (!row_inside_ && !looks_outside_) return;
    uint32_t column = 0;
    for (pugi::xml_node cell = row.first_child(); cell; cell = cell.next_sibling()) {
      if (LocalName(cell.name()) == "c") ReadCell(cell, column);
    }
  }

  void ReadCell(pugi::xml_node element, uint32_t& column) {
    const char* reference = "";
    const char* type = "n";
    const char* style = nullptr;
    for (pugi::xml_attribute attribute = element.first_attribute(); attribute;
         attribute = attribute.next_attribute()) {
      const char* name = attribute.name();
      if (name[1] != '\0') continue;
      if (name[0] == 'r') reference = attribute.value();
      if (name[0] == 't') type = attribute.value();
      if (name[0] == 's') style = attribute.value();
    }
    const uint32_t named = TakeColumn(reference);
    column = named != 0 ? named : column + 1;
    if (column > kSheetColumns) throw Damaged("a cell lies beyond column XFD");
    if (!row_inside_ || !area_.HasColumn(column)) {
      const bool has_value = looks_outside_ && (*Child(element, "v").child_value() != '\0' ||
                                                Child(element, "is").first_child());
      if (has_value && block_->outside++ == 0) block_->first_outside_row = row_;
      return;
    }
    SheetCell& cell = block_->cells.emplace_back();
    cell.row = row_;
    cell.column = column;
    if (type[0] == 'i') {
      const size_t begin = block_->text.size();
      if (AppendRuns(block_->text, Child(element, "is"))) return SetText(cell, Form::kText, begin);
    }
    if (const pugi::xml_node value = Child(element, "v")) ReadValue(cell, type, style, value);
    if (cell.form == Form::kBlank && Child(element, "f") && block_->uncalculated++ == 0)
      block_->first_uncalculated_row = row_;
  }

  // The types are n, s, str, inlineStr, b, e and d.
  void ReadValue(SheetCell& cell, const char* type, const char* style, pugi::xml_node value) {
    const size_t begin = block_->text.size();
    if (type[0] == 'i' || (type[0] == 's' && type[1] == 't')) {
      AppendContent(block_->text, value);
      return SetText(cell, Form::kText, begin);
    }
    const std::string_view written = value.child_value();
    if (ReadScalar(cell, type[0], style, written)) return;
    const std::string_view trimmed = TrimBlanks(written);
    if (trimmed.empty() || ReadScalar(cell, type[0], style, trimmed)) return;
    block_->text += trimmed;
    SetText(cell, Form::kError, begin);
  }

  bool ReadScalar(SheetCell& cell, char type, const char* style, std::string_view written) const {
    switch (type) {
      case 'e':
        return false;
      case 's': {
        const std::optional<uint32_t> index = ParseIndex(written);
        return index && Set(cell, Form::kShared, *index);
      }
      case 'b':
        return (IsTrue(written) || written == "0" || written == "false") &&
               Set(cell, Form::kLogical, IsTrue(written));
      case 'd':
        return ReadIsoDate(cell, StyleOf(style), written);
      default:
        return ReadNumberCell(cell, StyleOf(style), written);
    }
  }

  bool ReadNumberCell(SheetCell& cell, NumberStyle style, std::string_view written) const {
    const char* end = written.data() + written.size();
    const auto parsed = fast_float::from_chars(written.data(), end, cell.number);
    if (parsed.ec != std::errc() || parsed.ptr != end) return false;
    cell.form = Form::kNumber;
    if (style == NumberStyle::kNumber) return true;
    const std::optional<Moment> moment = SerialToMoment(cell.number, style, workbook_->dates_from_1904());
    return !moment || Set(cell, moment->kind == Kind::kDate ? Form::kDate : Form::kDateTime, moment->ticks);
  }

  // Gives what the same cell would give if it were stored as a number.
  bool ReadIsoDate(SheetCell& cell, NumberStyle style, std::string_view written) const {
    if (written.ends_with('Z')) written.remove_suffix(1);
    const Kind kind = written.starts_with('P') ? Kind::kDuration
                      : written.find(':') == 2 ? Kind::kTime
                                               : Kind::kDateTime;
    const Outcome<Value> value = TextToTemporal(written, kind, Locale{&InvariantCulture()});
    if (!value.ok() || value->IsNull()) return false;
    const std::optional<Moment> moment =
        kind == Kind::kDateTime
            ? value->AsMoment()
            : SerialToMoment(TemporalToNumber(*value), NumberStyle::kClock, workbook_->dates_from_1904());
    if (!moment) return false;
    const bool is_date = style != NumberStyle::kClock && moment->ticks % kTicksPerDay == 0;
    return Set(cell, is_date ? Form::kDate : Form::kDateTime, moment->ticks);
  }

  NumberStyle StyleOf(const char* style) const {
    const size_t index = style == nullptr ? 0 : ParseIndex(style).value_or(0);
    return index < styles_.size() ? styles_[index] : NumberStyle::kNumber;
  }

  static bool Set(SheetCell& cell, Form form, int64_t integer) {
    cell.form = form;
    cell.integer = integer;
    return true;
  }

  void SetText(SheetCell& cell, Form form, size_t begin) const {
    cell.form = form;
    cell.text = {static_cast<uint32_t>(begin), static_cast<uint32_t>(block_->text.size() - begin)};
  }

  Ref<const Workbook> workbook_;
  const std::vector<NumberStyle>& styles_;
  Area area_;
  bool looks_outside_;
  PartXml xml_;
  uint32_t row_ = 0;
  bool row_inside_ = false;
  Ref<CellBlock> block_;
  size_t last_block_size_ = 0;
};

}  // namespace

std::optional<Area> DeclaredArea(const Workbook& workbook, const std::string& sheet_part) {
  PartXml xml(workbook.package(), sheet_part);
  return ParseArea(Attribute(Child(xml.ReadUpTo("sheetData"), "dimension"), "ref"));
}

CellBlocks ReadCells(const Workbook& workbook, const std::string& sheet_part, const Area& area,
                     bool looks_outside) {
  return [reader = std::make_shared<CellReader>(workbook, sheet_part, area, looks_outside)] {
    return reader->Next();
  };
}

}  // namespace pqflow
