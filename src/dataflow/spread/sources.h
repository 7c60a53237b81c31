// dataflow/spread/sources.h: the parts of a plan's sources, which are shared out among tasks.
#pragma once

#include <string>
#include <vector>

#include "dataflow/spread/steps.h"
#include "table/step_facts.h"

namespace pqflow {

// Of a kParts step.
SourceParts PartsOf(const Step& source);

// The rows of a kPerFile step's cut, each of which is a part.
struct FileTable {
  explicit FileTable(const Step& per_file);

  Batch rows;
  std::vector<Value> files;  // For each row, its stored file or null.
  std::string state;         // As in SourceParts.
};

// Some consecutive parts of one source.
struct PartRange {
  size_t begin = 0, end = 0;
  size_t all = 0;  // How many it has.
  std::string state;
};
// One task's, by the number of the source.
using Share = std::map<size_t, PartRange>;

struct WeighedSource {
  std::string state;
  std::vector<int64_t> sizes;
};

// Every part goes to one task, in order, and the tasks get about the same bytes. There may be fewer than
// `tasks`.
std::vector<Share> ShareOut(const std::vector<WeighedSource>& sources, size_t tasks);
int64_t TotalBytes(const std::vector<WeighedSource>& sources);

}  // namespace pqflow
