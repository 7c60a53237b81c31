// dataflow/losses/file_notes.h: what the report says about the files behind an output. Call these in its
// activity.
#pragma once

#include <string>
#include <vector>

#include "storage/store.h"
#include "table/plan.h"

namespace pqflow {

// Listed files that were not read, copies of one file, and workbooks that gave another sheet than the first.
void RecordOddFiles(const Context& context);

// A mark for each file that `query` has read, which changes with the file. Those among `earlier` are noted.
std::vector<std::string> MarkInputs(const Context& context, const std::string& query,
                                    const std::vector<std::string>& earlier);

// The path, as M spells it, of a file that was read at or below `place`; or empty text.
std::string SourceAt(const Context& context, const Location& place);

}  // namespace pqflow
