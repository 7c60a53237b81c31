// dataflow/extract/extract.h: one query's whole value, in a form that outlives its session.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "dataflow/run.h"
#include "format/arrow/arrow_table.h"

namespace pqflow {

struct Extracted {
  using Bytes = Ref<const Buffer>;
  using Items = std::vector<Extracted>;
  using Rows = std::shared_ptr<const ArrowTable>;
  struct Fields {
    std::vector<std::string> names;
    Items values;
  };

  // The Value is null, a logical, a number, a temporal value or a text. A type is the text that spells it.
  std::variant<Value, Bytes, Items, Fields, Rows> content;
};

struct Extraction {
  Extracted value;
  std::vector<CountedLoss> accepted_losses;
};

// Of the selected query or the only output. The stop rules hold as they do for a write, and an accepted error
// becomes null. Throws a Failure or a UsageError.
Extraction Extract(Session& session, const decltype(RunRequest::on_query)& on_query);

}  // namespace pqflow
