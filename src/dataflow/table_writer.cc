#include "dataflow/table_writer.h"

#include "dataflow/write_pass.h"
#include "delta/log_files.h"

namespace pqflow {

// When a type widens, the pass goes on to see every value and the next reads the query again. Converting the
// files instead would make the result depend on when the conflict came: a number that was first stored as a
// double is not always written as the same text.
WriteResult WriteTable(const PlanRef& table, const WriteRequest& request) {
  const delta::Snapshot base = delta::ReadSnapshot(request.destination);
  delta::CheckWritable(base, request.destination.path, request.method == UpdateMethod::kReplace);
  if (request.fast_copy) {
    OutputSchema schema(*table, base, request);
    if (FastCopy copy = PlanFastCopy(*table, schema); !copy.obstacle) {
      WritePass pass(*table, request, schema);
      if (pass.Copy(std::move(copy))) {
        WriteResult result = pass.Commit(base);
        result.fast_copied = true;
        return result;
      }
    }
  }
  OutputSchema schema(*table, base, request);
  for (;; schema.StartOver()) {
    WritePass pass(*table, request, schema);
    pass.Write();
    if (!schema.outdated()) return pass.Commit(base);
  }
}

std::string DescribeUntouched(const Location& destination) {
  try {
    const int64_t version = delta::ListLog(destination).version;
    if (version < 0) return Format("Nothing was committed: {} was not created.", destination.path);
    return Format("Nothing was committed: {} is still at version {}.", destination.path, version);
  } catch (const Fault&) {
    return Format("The log of {} cannot be read.", destination.path);
  }
}

}  // namespace pqflow
