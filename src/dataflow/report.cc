#include "dataflow/report.h"

#include <algorithm>
#include <array>

#include "dataflow/display.h"
#include "storage/network/secrets.h"

namespace pqflow {
namespace {

constexpr size_t kSlowestKept = 10;

template <class Timed>
void KeepSlowest(std::vector<Timed>& all) {
  std::sort(all.begin(), all.end(),
            [](const Timed& left, const Timed& right) { return left.seconds > right.seconds; });
  all.resize(std::min(all.size(), kSlowestKept));
}

std::string LossLine(std::string_view heading, const CountedLoss& loss) {
  const std::string where =
      loss.files.empty() ? ""
                         : Format(" in {}{}", loss.files[0], loss.files.size() > 1 ? " and other files" : "");
  return Format("  {:13}{}: {}{}\n", heading, loss.rule, Counted(loss.count, "case"), where);
}

std::string QueryAsText(const QueryReport& query) {
  std::string text = Format("{}: {}", query.name, StatusName(query.status));
  const bool timed = query.status <= RunStatus::kCancelled;
  text += timed ? Format(" in {:.2f} s\n", query.duration_seconds) : "\n";
  if (query.status != RunStatus::kCompleted) return text;
  text += Format("  engine       {}, {}", query.engine,
                 Counted(static_cast<int64_t>(query.partitions), "partition"));
  if (!query.partition_key.empty()) text += " by " + CommaSeparated(query.partition_key);
  if (query.new_files) {
    text += Format("\n  loaded       {}, and left {} loaded before",
                   Counted(static_cast<int64_t>(*query.new_files), "new file"),
                   query.files_loaded_before.value_or(0));
  }
  text += Format("\n  {:13}{}", query.update_method == "Append" ? "appended" : "wrote",
                 Counted(query.rows_written, "row"));
  const bool in_database = query.files_written == 0 && !query.version;
  text += in_database
              ? "\n"
              : Format(" in {}, {}\n", Counted(query.files_written, "file"), ByteSize(query.bytes_written));
  text += Format("  destination  {}{}\n", query.destination,
                 query.version ? Format(", version {}", *query.version) : "");
  for (const CountedLoss& loss : query.accepted_losses) text += LossLine("accepted", loss);
  for (const CountedLoss& loss : query.notes) text += LossLine("counted", loss);
  return text;
}

std::string QueryInDetail(const QueryReport& query) {
  std::string text = QueryAsText(query);
  if (!query.why.empty()) text += Format("  why          {}\n", query.why);
  if (query.bytes_read > 0) {
    text += Format("  read         {}, {}\n", Counted(query.rows_read, "row"), ByteSize(query.bytes_read));
  }
  const char* heading = "steps";
  for (const StepTime& step : query.slowest_steps) {
    std::string name = step.step.empty() ? step.query : step.step;
    if (name.empty()) name = query.name;
    text +=
        Format("  {:13}{:.3f} s  {} ({})\n", std::exchange(heading, ""), step.seconds, name, step.position);
  }
  heading = "files";
  for (const FileTime& file : query.slowest_files) {
    text += Format("  {:13}{:.3f} s  {}, {}\n", std::exchange(heading, ""), file.seconds, file.path,
                   Counted(file.rows, "row"));
  }
  if (query.status == RunStatus::kKilled && !query.destination.empty()) {
    text += Format("  {} is whole, but whether this run wrote to it was not recorded.\n", query.destination);
  }
  return query.error.empty() ? text : text + query.error + '\n';
}

}  // namespace

std::string_view StatusName(RunStatus status) {
  constexpr std::array kNames = {"Completed", "Failed", "Cancelled", "Skipped", "InProgress", "Killed"};
  return kNames[static_cast<size_t>(status)];
}

CountedLoss AsCounted(const LossSummary& loss) {
  constexpr size_t kMostFiles = 100;
  CountedLoss counted{std::string(LossRuleName(loss.rule)), loss.count,
                      Secrets::Redact(loss.first.Describe())};
  for (size_t index = 0; index < std::min(loss.files.size(), kMostFiles); ++index)
    counted.files.push_back(Secrets::Redact(loss.files[index].first->file));
  return counted;
}

size_t CountPartitions(const Activity& activity, size_t result_pieces) {
  return activity.source_pieces > 1 ? activity.source_pieces.load() : std::max<size_t>(result_pieces, 1);
}

std::string_view EngineLabel(const Context& context, const Activity& activity, size_t partitions) {
  if (partitions > 1 && context.settings.partitioned) return "PartitionedCompute";
  return !context.settings.modern || activity.interpreted ? "Standard" : "Modern";
}

std::string WhyThisEngine(const Context& context, const Activity& activity, size_t pieces) {
  const std::string count = Counted(static_cast<int64_t>(pieces), "independent piece");
  std::string why = "The rows come as one piece.";
  if (pieces > 1 && context.settings.partitioned) {
    why = Format("The rows come as {}, read on {}.", count,
                 Counted(static_cast<int64_t>(context.settings.threads), "thread"));
  } else if (pieces > 1) {
    why = Format("Partitioned compute is off, so {} are read in turn.", count);
  }
  if (!context.settings.modern) return why + " The modern engine is off, so expressions run row by row.";
  return why + (activity.interpreted ? " Some expressions run row by row."
                                     : " Expressions run a column at a time.");
}

void AddMeasures(QueryReport& query, const Measures& measures, double run_start) {
  query.bytes_read = measures.bytes_read;
  for (const auto& [site, seconds] : measures.step_seconds) {
    if (site == nullptr || site->source == nullptr) continue;
    query.slowest_steps.push_back(
        {site->query, site->step, site->source->Describe(site->span.begin), seconds});
  }
  for (const auto& [path, file] : measures.files) {
    query.rows_read += file.rows;
    query.slowest_files.push_back({path, file.rows, file.seconds});
  }
  KeepSlowest(query.slowest_steps);
  KeepSlowest(query.slowest_files);
  for (const Measures::Piece& piece : measures.pieces) {
    query.timeline.push_back(
        {piece.begin - run_start, piece.end - piece.begin, piece.thread, piece.rows, piece.file});
  }
  std::sort(query.timeline.begin(), query.timeline.end(),
            [](const auto& left, const auto& right) { return left.start_seconds < right.start_seconds; });
  query.timeline.resize(std::min(query.timeline.size(), Measures::kMaxPieces));
}

std::string ReportAsText(const RunReport& report) {
  std::string text;
  for (const QueryReport& query : report.queries) text += QueryAsText(query);
  text += Format("Dataflow {}: {} in {:.2f} s\n", report.dataflow, StatusName(report.status),
                 report.duration_seconds);
  return PrintableLines(text);
}

std::string ReportInDetail(const RunReport& report) {
  std::string text = Format("Run {} of {}: {}\n  started      {}\n", report.id, report.dataflow,
                            StatusName(report.status), report.started_at);
  if (!report.definition_hash.empty()) text += Format("  definition   {}\n", report.definition_hash);
  if (!report.ended_at.empty()) {
    text += Format("  took         {:.2f} s, about {:.2f} CU-seconds\n", report.duration_seconds,
                   report.EstimatedCuSeconds());
  }
  if (!report.error.empty()) return PrintableLines(text + report.error + '\n');
  text += Format("  settings     partitioned {}, modern {}, fast copy {}, {}\n", OnOrOff(report.partitioned),
                 OnOrOff(report.modern), OnOrOff(report.fast_copy),
                 Counted(static_cast<int64_t>(report.threads), "thread"));
  for (const QueryReport& query : report.queries) text += QueryInDetail(query);
  return PrintableLines(text);
}

}  // namespace pqflow
