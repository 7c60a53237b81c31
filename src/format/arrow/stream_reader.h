// format/arrow/stream_reader.h: what another library hands over as an Arrow stream, as an M value.
#pragma once

#include <string>

#include "eval/context.h"

struct ArrowArrayStream;  // arrow/c/abi.h

namespace pqflow {

// A table, or a list if the stream is of one column. It takes the stream over and reads it to the end, but
// converts flat columns only as they are scanned. Call it through PQFLOW_DEFERRED.
extern "C" Value ReadArrowStream(Context& context, const std::string& name, ArrowArrayStream* stream);

}  // namespace pqflow
