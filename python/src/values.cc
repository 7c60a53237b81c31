#include "values.h"

#include <arrow/c/abi.h>

#include <cmath>

#include "dataflow/extract/nested_arrays.h"
#include "format/arrow/stream_reader.h"
#include "storage/deferred.h"
#include "value/binary.h"
#include "value/list.h"
#include "value/number_digits.h"
#include "value/record.h"

namespace pqflow::python {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";
constexpr int64_t kTicksPerMicrosecond = kTicksPerSecond / 1'000'000;

template <class Node>
void Discard(void* pointer) noexcept {
  Node* node = static_cast<Node*>(pointer);
  if (node->release != nullptr) node->release(node);
  delete node;
}

// The standard library's classes for what M has too.
struct Classes {
  nb::module_ module = nb::module_::import_("datetime");
  nb::object date = module.attr("date"), datetime = module.attr("datetime"), time = module.attr("time");
  nb::object timedelta = module.attr("timedelta"), timezone = module.attr("timezone");
  nb::object first_moment = datetime.attr("min");
  nb::object decimal = nb::module_::import_("decimal").attr("Decimal");
};

// M's text may hold half of a surrogate pair, as Python's may.
std::string TextOf(nb::handle text) {
  const nb::bytes units = nb::borrow<nb::bytes>(text.attr("encode")("utf-16-le", "surrogatepass"));
  return FromUtf16({static_cast<const char16_t*>(units.data()), units.size() / 2});
}

nb::object StrOf(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogatepass");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

class Importer {
 public:
  Value Convert(const std::string& input, nb::handle object) {
    input_ = input;
    return Convert(object, 0);
  }

 private:
  [[noreturn]] void Refuse(std::string_view what) const {
    throw UsageError(Format("The input '{}' holds {}.", input_, what));
  }

  int64_t Ticks(nb::handle span) const {
    const auto part = [&](const char* name) -> __int128 { return nb::cast<int64_t>(span.attr(name)); };
    const __int128 ticks = part("days") * kTicksPerDay + part("seconds") * kTicksPerSecond +
                           part("microseconds") * kTicksPerMicrosecond;
    if (ticks != static_cast<int64_t>(ticks)) Refuse("a duration that is outside M's range");
    return static_cast<int64_t>(ticks);
  }

  // By its parts, since subclasses such as pandas' do arithmetic of their own.
  static int64_t ClockTicks(nb::handle clock) {
    const auto part = [&](const char* name) { return nb::cast<int64_t>(clock.attr(name)); };
    return part("hour") * kTicksPerHour + part("minute") * kTicksPerMinute +
           part("second") * kTicksPerSecond + part("microsecond") * kTicksPerMicrosecond;
  }

  static int64_t DayTicks(nb::handle day) {
    return (nb::cast<int64_t>(day.attr("toordinal")()) - 1) * kTicksPerDay;
  }

  Value DateTime(nb::handle moment) const {
    constexpr int64_t kWidestOffset = 14 * kTicksPerHour;
    const int64_t ticks = DayTicks(moment) + ClockTicks(moment);
    const nb::object zone = moment.attr("utcoffset")();
    if (zone.is_none()) return Moment{.ticks = ticks};
    const int64_t offset = Ticks(zone);
    if (offset % kTicksPerMinute != 0 || std::abs(offset) > kWidestOffset)
      Refuse("a time zone whose offset M does not have");
    return Moment{Kind::kDateTimeZone, static_cast<int16_t>(offset / kTicksPerMinute), ticks};
  }

  Value Exact(nb::handle number) const {
    if (!nb::cast<bool>(number.attr("is_finite")())) return nb::cast<double>(nb::float_(number));
    const nb::object parts = number.attr("as_tuple")();
    Digits digits{.negative = nb::cast<int>(parts[0]) != 0};
    for (const nb::handle figure : parts[1]) digits.figures += static_cast<char>('0' + nb::cast<int>(figure));
    digits.point = digits.size() + nb::cast<int64_t>(parts[2]);
    digits.Normalize();
    const std::optional<Decimal> nearest = digits.ToDecimal();
    if (!nearest) Refuse("a number that is too large to keep exactly. Pass it as a float or as text");
    return *nearest;
  }

  Value Convert(nb::handle object, int depth) const {
    if (depth > kMaxExtractedDepth) Refuse("a value that contains itself, or is nested too deeply");
    if (object.is_none()) return {};
    if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
    if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(nb::float_(object));
    if (nb::isinstance<nb::str>(object)) return TextOf(object);
    if (nb::isinstance<nb::int_>(object)) {
      int64_t whole = 0;
      return nb::try_cast(object, whole) ? Value::Integer(whole) : Exact(classes_.decimal(object));
    }
    if (nb::isinstance<nb::bytes>(object) || nb::isinstance<nb::bytearray>(object)) {
      const nb::bytes bytes(object);
      return MakeBinary(std::string_view(bytes.c_str(), bytes.size()));
    }
    if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object)) {
      std::vector<Lazy> items;
      for (const nb::handle item : object) items.emplace_back(Convert(item, depth + 1));
      return MakeList(std::move(items));
    }
    if (nb::isinstance<nb::dict>(object)) {
      std::vector<std::pair<std::string, Lazy>> fields;
      for (const auto [name, field] : nb::borrow<nb::dict>(object)) {
        if (!nb::isinstance<nb::str>(name)) Refuse("a dict with a key that is not text");
        fields.emplace_back(TextOf(name), Convert(field, depth + 1));
      }
      return MakeRecord(std::move(fields));
    }
    if (nb::isinstance(object, classes_.decimal)) return Exact(object);
    if (nb::isinstance(object, classes_.datetime))
      return object.not_equal(object) ? Value() : DateTime(object);  // pandas.NaT
    if (nb::isinstance(object, classes_.date)) return Moment{Kind::kDate, 0, DayTicks(object)};
    if (nb::isinstance(object, classes_.timedelta)) return Duration{Ticks(object)};
    if (nb::isinstance(object, classes_.time)) {
      if (!object.attr("tzinfo").is_none()) Refuse("a time with a zone, which M does not have");
      return Moment{Kind::kTime, 0, ClockTicks(object)};
    }
    // NumPy's numbers and arrays. Its times would turn into bare counts.
    if (nb::hasattr(object, "__array_interface__") &&
        !TextOf(object.attr("dtype").attr("kind")).contains('M') &&
        !TextOf(object.attr("dtype").attr("kind")).contains('m'))
      return Convert(object.attr("tolist")(), depth + 1);
    Refuse(
        Format("a value of the type {}, which M does not have. A table must be an input of its own, with the "
               "method __arrow_c_stream__",
               nb::inst_name(object).c_str()));
  }

  Classes classes_;
  std::string input_;
};

std::shared_ptr<ArrowArrayStream> TakeStream(nb::handle table) {
  const nb::object capsule = table.attr("__arrow_c_stream__")();
  auto* const theirs = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (theirs == nullptr) throw nb::python_error();
  return {new ArrowArrayStream(std::exchange(*theirs, {})), Discard<ArrowArrayStream>};
}

class Exporter {
 public:
  nb::object operator()(const Extracted& extracted) const { return std::visit(*this, extracted.content); }

  nb::object operator()(const Extracted::Bytes& bytes) const {
    return nb::bytes(bytes->data(), bytes->size());
  }

  nb::object operator()(const Extracted::Items& items) const {
    nb::list list;
    for (const Extracted& item : items) list.append((*this)(item));
    return list;
  }

  nb::object operator()(const Extracted::Fields& fields) const {
    nb::dict dict;
    for (size_t index = 0; index < fields.names.size(); ++index)
      dict[StrOf(fields.names[index])] = (*this)(fields.values[index]);
    return dict;
  }

  nb::object operator()(const Extracted::Rows& table) const {
    return nb::module_::import_("pqflow.table").attr("Table")(Rows{table});
  }

  nb::object operator()(const Value& value) const {
    if (IsMoment(value.kind())) return OfMoment(value.AsMoment());
    if (value.Is(Kind::kLogical)) return nb::bool_(value.AsLogical());
    if (value.Is(Kind::kNumber)) return OfNumber(value);
    if (value.Is(Kind::kDuration)) return Span(value.AsDuration().ticks);
    return value.IsNull() ? nb::none() : StrOf(value.AsText());
  }

 private:
  nb::object Span(int64_t ticks) const { return classes_.timedelta(0, 0, ticks / kTicksPerMicrosecond); }

  nb::object OfMoment(Moment moment) const {
    nb::object clock = classes_.first_moment + Span(moment.ticks);
    if (moment.kind == Kind::kDate) return clock.attr("date")();
    if (moment.kind == Kind::kTime) return clock.attr("time")();
    if (moment.kind == Kind::kDateTime) return clock;
    return clock.attr("replace")(nb::arg("tzinfo") =
                                     classes_.timezone(Span(moment.offset_minutes * kTicksPerMinute)));
  }

  nb::object OfNumber(const Value& value) const {
    if (value.number_form() == NumberForm::kInteger) return nb::int_(value.integer());
    if (value.number_form() == NumberForm::kDecimal) {
      const Decimal exact = value.decimal();
      return classes_.decimal(StrOf(Format("{}E-{}", exact.mantissa, exact.scale)));
    }
    const double number = value.AsNumber();
    if (std::abs(number) <= kMaxExactDouble && number == std::trunc(number))
      return nb::int_(static_cast<int64_t>(number));
    return nb::float_(number);
  }

  Classes classes_;
};

}  // namespace

void BindRows(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("count", [](const Rows& rows) { return rows.table->rows; })
      .def("names",
           [](const Rows& rows) {
             nb::list names;
             for (const ArrowField& field : rows.table->row.children) names.append(StrOf(field.name));
             return names;
           })
      .def("schema",
           [](const Rows& rows) {
             nb::capsule capsule(new ArrowSchema{}, "arrow_schema", Discard<ArrowSchema>);
             ExportSchema(*rows.table, static_cast<ArrowSchema*>(capsule.data()));
             return capsule;
           })
      .def("stream", [](const Rows& rows) {
        nb::capsule capsule(new ArrowArrayStream{}, kStreamCapsule, Discard<ArrowArrayStream>);
        ExportStream(rows.table, static_cast<ArrowArrayStream*>(capsule.data()));
        return capsule;
      });
}

std::function<Value(Context&)> ToInputs(const nb::dict& inputs) {
  struct Input {
    std::string name;
    Value value;
    std::shared_ptr<ArrowArrayStream> stream;
  };
  std::vector<Input> all;
  Importer importer;
  for (const auto [name, object] : inputs) {
    if (!nb::isinstance<nb::str>(name)) throw UsageError("An input's name must be text.");
    Input& input = all.emplace_back(TextOf(name));
    if (nb::hasattr(object, "__arrow_c_stream__")) {
      input.stream = TakeStream(object);
    } else {
      input.value = importer.Convert(input.name, object);
    }
  }
  return [all = std::move(all)](Context& context) {
    std::vector<std::pair<std::string, Lazy>> fields;
    fields.reserve(all.size());
    for (const Input& input : all) {
      fields.emplace_back(input.name, Defer([&context, input] {
                            if (!input.stream) return input.value;
                            return PQFLOW_DEFERRED(ReadArrowStream)(context, input.name, input.stream.get());
                          }));
    }
    return MakeRecord(std::move(fields));
  };
}

nb::object ToPython(const Extracted& extracted) { return Exporter()(extracted); }

}  // namespace pqflow::python
