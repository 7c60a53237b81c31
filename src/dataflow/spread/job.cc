// dataflow/spread/job.cc: the members that travel, of each struct in a job or a report.
#include "dataflow/spread/job.h"

#include <chrono>

#include "dataflow/spread/wire.h"

namespace pqflow {
namespace delta {

static auto Fields(Field& x) { return std::tie(x.name, x.type, x.nullable, x.physical_name, x.id); }
static auto Fields(Schema& x) {
  return std::tie(x.fields, x.mapped, x.max_column_id, x.partition_columns, x.by_id);
}
static auto Fields(NewFile& x) { return std::tie(x.name, x.size, x.statistics, x.partition_values); }

}  // namespace delta

static auto Fields(Definition& x) {
  return std::tie(x.name, x.source.name, x.source.text, x.folders, x.workbook, x.culture, x.errors_as_null,
                  x.partitioned, x.modern);
}
static auto Fields(PathMap& x) { return std::tie(x.from, x.to); }
static auto Fields(Connection& x) {
  return std::tie(x.address, x.kind, x.secret.variable, x.secret.command, x.endpoint, x.user, x.header,
                  x.parameter, x.account, x.region, x.access_key_id, x.tenant, x.client_id, x.scope,
                  x.authority, x.single_writer, x.only_reads);
}
static auto Fields(NetworkSettings& x) {
  return std::tie(x.allowed_hosts, x.connections, x.timeout_seconds, x.retries);
}
static auto Fields(Options& x) {
  return std::tie(x.parameters, x.culture, x.accepted, x.accepted_in, x.value_set, x.variable_libraries,
                  x.workbook, x.maps, x.workspace, x.working_folder, x.threads, x.memory_bytes, x.partitioned,
                  x.modern, x.batch_rows, x.network, x.remote_workspace, x.source_workspace,
                  x.home_workspace_id, x.home_workspace_name);
}
static auto Fields(Access& x) { return std::tie(x.options, x.tokens, x.destination); }

static auto Fields(FileInfo& x) {
  return std::tie(x.name, x.is_folder, x.read_only, x.size, x.created_ticks, x.modified_ticks,
                  x.accessed_ticks);
}
static auto Fields(FolderEntry& x) { return std::tie(x.info, x.below, x.folder); }
static auto Fields(FolderEntries& x) { return std::tie(x.root, x.entries); }
static auto Fields(PartRange& x) { return std::tie(x.begin, x.end, x.all, x.state); }
static auto Fields(OutputSchema::State& x) { return std::tie(x.schema, x.sources, x.evidence); }
static auto Fields(Job& x) {
  return std::tie(x.definition, x.now_utc_ticks, x.time_zone, x.pins.listings, x.pins.versions, x.garbled,
                  x.query, x.mappings, x.fingerprint, x.top, x.columns, x.tasks, x.shares, x.fed,
                  x.fed_columns, x.right_tables, x.product, x.partitions, x.shuffled, x.shuffled_columns,
                  x.condensed, x.exact_sums, x.starts.keys, x.starts.tasks, x.schema, x.commit_id, x.rejects);
}

static auto Fields(Loss& x) { return std::tie(x.rule, x.first, x.count); }
static auto Fields(LossReport::Extract::Case& x) {
  return std::tie(x.loss, x.occasion.all_columns, x.occasion.user, x.occasion.once, x.without_scan,
                  x.in_a_scan);
}
static auto Fields(LossReport::Extract& x) {
  return std::tie(x.cases, x.odd_dates, x.ordered_dates, x.files.sheets);
}
static auto Fields(ListedFile& x) { return std::tie(x.path, x.is_folder, x.size, x.modified_ticks); }
static auto Fields(Measures::Piece& x) { return std::tie(x.begin, x.end, x.thread, x.rows, x.file); }
static auto Fields(Measures& x) { return std::tie(x.pieces, x.bytes_read, x.step_seconds, x.files); }
static auto Fields(KeySamples& x) { return std::tie(x.keys, x.weights, x.traits, x.descending); }
static auto Fields(RejectedRows& x) { return std::tie(x.rows, x.reasons); }
static auto Fields(WrittenPart& x) {
  return std::tie(x.files, x.rows, x.pieces, x.findings.losses, x.findings.rejected);
}
static auto Fields(TaskReport& x) {
  return std::tie(x.failure, x.is_fault, x.losses, x.extra_columns, x.files_read, x.shared_files, x.listings,
                  x.garbled, x.measures, x.interpreted, x.source_pieces, x.counted_rows, x.bytes_sent,
                  x.blocks, x.summands, x.samples, x.written, x.evidence, x.fields);
}

double WallClockOffset() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() -
         SteadySeconds();
}

std::string PackJob(Sites& sites, const Job& job) { return Pack(sites, Packer::Purpose::kReport, job); }
std::string PackAccess(Sites& sites, const Access& access) {
  return Pack(sites, Packer::Purpose::kReport, access);
}
std::string PackReport(Sites& sites, const TaskReport& report) {
  return Pack(sites, Packer::Purpose::kReport, report);
}

void UnpackJob(Sites& sites, std::string_view bytes, Job& job) {
  Unpacker(sites, Make<Buffer>(bytes), nullptr).Get(job);
}
Access UnpackAccess(Sites& sites, std::string_view bytes) { return Unpack<Access>(sites, nullptr, bytes); }
TaskReport UnpackReport(Sites& sites, std::string_view bytes) {
  return Unpack<TaskReport>(sites, nullptr, bytes);
}

}  // namespace pqflow
