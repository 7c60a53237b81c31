// spread/spread_test.cc: a run on a cluster writes what one machine writes, whatever becomes of its tasks.
//
// PQFLOW_SPREAD_QUERIES is how many random queries to try.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "dataflow/run.h"
#include "spread/twice_cluster.h"
#include "storage/uuid.h"
#include "table/random_query.h"
#include "value/literal.h"

namespace pqflow {
namespace {

namespace fs = std::filesystem;

class Spread : public testing::Test {
 protected:
  Spread() {
    fs::create_directories(folder_ / "in");
    options_.workspace = folder_ / "workspace";
    options_.working_folder = folder_;
    options_.threads = 1;
  }
  ~Spread() override { fs::remove_all(folder_); }

  void Put(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / "in" / name) << text;
  }

  // The numbers 1 to 6, in three files.
  std::string Numbers(std::string_view then = "Typed") const {
    for (int file = 0; file < 3; ++file)
      Put(Format("{}.csv", file), Format("{}\n{}\n", 2 * file + 1, 2 * file + 2));
    return Format(R"(let
        Tables = Table.AddColumn(Folder.Files("in"), "rows", each Csv.Document([Content], {{"n"}})),
        Typed = Table.TransformColumnTypes(Table.ExpandTableColumn(Tables[[rows]], "rows", {{"n"}}), {{"n", Int64.Type}})
      in {})",
                  then);
  }

  QueryReport Write(const std::string& query, Cluster* cluster, const std::string& table = "out") {
    Session session({.name = "Query", .source = {.text = query}}, options_);
    return RunDataflow(session, {.to = folder_ / table, .cluster = cluster}).queries.at(0);
  }

  std::string Evaluate(const std::string& query) const {
    const Session session({.source = {.text = query}}, options_);
    std::string text;
    RunGuarded([&] { text = ToLiteral(session.queries()[0].value.Force()); });
    return text;
  }
  std::string Written() const { return Evaluate(R"(DeltaLake.Table(Folder.Contents("out"))[n])"); }

  std::vector<fs::path> DataFiles() const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
      if (entry.path().extension() == ".parquet") files.push_back(entry);
    }
    return files;
  }

  // The table and its losses, or the failure.
  std::string Observe(const std::string& query, Cluster* cluster) {
    fs::remove_all(folder_ / "out");
    const QueryReport report = Write(query, cluster);
    EXPECT_EQ(std::ssize(DataFiles()), report.files_written);
    if (report.status != RunStatus::kCompleted) return report.error;
    std::string text = Evaluate(R"(let t = DeltaLake.Table(Folder.Contents("out")) in {Value.Type(t), t})");
    for (const CountedLoss& loss : report.accepted_losses) text += Format("\n{}: {}", loss.rule, loss.count);
    return text;
  }

  const fs::path folder_ = fs::path(testing::TempDir()) / RandomUuid();
  Options options_;
  TwiceCluster cluster_;
};

TEST_F(Spread, RandomQueriesGiveWhatOneMachineGives) {
  for (const char* name : {"0", "1", "2", "3"}) Put(name, "");
  constexpr std::string_view kFromFolder = R"(Table.ExpandTableColumn(
    Table.AddColumn(Folder.Files("in"), "rows", each {@T, @V, @T, @V}{Number.From([Name])})[[rows]], "rows", Table.ColumnNames(@T)))";
  options_.accepted = {LossRule::kErrorCells};
  const char* const asked = std::getenv("PQFLOW_SPREAD_QUERIES");
  const int queries = asked == nullptr ? 200 : std::stoi(asked);
  int spread = 0, shuffled = 0, reports = 0;
  for (int seed = 0; seed < queries && reports < 5; ++seed) {
    const std::string query = QueryMaker(seed).Query(kFromFolder);
    options_.modern = seed % 5 != 0;
    options_.batch_rows = seed % 3 == 0 ? 2 : 4096;
    options_.memory_bytes = seed % 7 == 0 ? 1 : 1 << 30;
    TwiceCluster cluster;
    cluster.settings.task_threads = 1 + seed % 2;
    const std::string expected = Observe(query, nullptr), actual = Observe(query, &cluster);
    spread += cluster.stages() > 0 ? 1 : 0;
    shuffled += cluster.stages() > 2 ? 1 : 0;
    reports += actual == expected ? 0 : 1;
    EXPECT_EQ(actual, expected) << Format("Seed {}:\n{}", seed, query);
  }
  // A driver that did all the work would agree with itself.
  EXPECT_GT(spread, queries / 2);
  EXPECT_GT(shuffled, queries / 20);
}

TEST_F(Spread, EachShapeRunsWhereTheManualSays) {
  Put("a.csv", "k,n\nx,1\ny,2\n");
  Put("b.csv", "k,n,more\ny,3,lost\nz,4,\n");
  Put("c.csv", "k,n\nx,5\n");
  constexpr std::string_view kMembers = R"(section S;
    Files = Folder.Files("in");
    Read = (file) => Table.PromoteHeaders(Csv.Document(file, [QuoteStyle = QuoteStyle.None]));
    Tables = (files) => Table.AddColumn(files, "t", each Read([Content]));
    Rows = (files) => Table.ExpandTableColumn(Tables(files)[[t]], "t", {"k", "n"});
    Sampled = Table.ExpandTableColumn(Tables(Files)[[t]], "t", Table.ColumnNames(Read(Files{0}[Content])));
    Keys = (count) => #table({"key"}, List.FirstN(List.Repeat({{"y"}, {"x"}}, 9), count));
    shared Out = )";
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"(Rows(Table.Sort(Files, {"Name", Order.Descending})))", "ran 3 tasks"},
      {R"(Rows(Table.Buffer(Files)))", "ran 3 tasks"},
      {R"(Rows(Files & Files))", "ran 6 tasks"},
      {R"(Rows(Table.SelectRows(Files, each [Name] <> List.Max(Files[Name]))))", "ran 2 tasks"},
      {R"(Table.Combine(List.Transform(Files[Content], Read)))", "ran 3 tasks"},
      {R"(Table.Skip(Rows(Files), 1))", "ran 3 tasks"},
      {R"(Table.Skip(Rows(Files), 3))", "it skips all the rows of the first task"},
      {R"(Table.Join(Rows(Files), "k", Keys(2), "key"))", "ran 3 tasks"},
      {R"(Table.Join(Rows(Files), "k", Keys(9), "key"))", "its left table is the shorter"},
      {R"(Table.FirstN(Table.Sort(Rows(Files), "k"), 2))", "in 3 stages"},
      {R"(Table.Sort(Rows(Files), {"n", each error "unused"}))", "its keys hold errors"},
      {R"(Table.RemoveColumns(Table.SelectRows(Table.Sort(Table.AddColumn(Rows(Files), "f", each Read), "k"), each [f] <> null), "f"))",
       "holds a function"},
      // A column that the sample lacks stops the run only if it would have been written.
      {R"(Sampled)", ""},
      {R"(Table.AddIndexColumn(Sampled, "i"))", ""},
      {R"(Sampled[[k], [n]])", "ran 3 tasks"},
      {R"(Table.AddIndexColumn(Sampled, "i")[[k], [n], [i]])", "ran 3 tasks"},
      {R"(Table.Distinct(Sampled)[[k], [n]])", "in 3 stages"},
  };
  for (const auto& [last, why] : cases) {
    const std::string query = Format("{}{};", kMembers, last);
    SCOPED_TRACE(last);
    EXPECT_EQ(Observe(query, &cluster_), Observe(query, nullptr));
    const QueryReport report = Write(query, &cluster_, "again");
    EXPECT_TRUE(why.empty() ? report.error.contains("the sample file lacks") : report.why.contains(why))
        << report.why << report.error;
    fs::remove_all(folder_ / "again");
  }
}

TEST_F(Spread, OnlyOneAttemptIsCommittedAndTheOtherIsRemoved) {
  EXPECT_EQ(Write(Numbers(), &cluster_).files_written, 3);
  EXPECT_EQ(Written(), "{1, 2, 3, 4, 5, 6}");
  EXPECT_EQ(DataFiles().size(), 3);
}

TEST_F(Spread, TasksSeeTheListingOfTheDriver) {
  cluster_.at_turn = [&](int /*turn*/) { Put("0 late.csv", "9\n"); };
  EXPECT_TRUE(Write(Numbers(), &cluster_).why.starts_with("Executors ran 3 tasks in 1 stage."));
  EXPECT_EQ(Written(), "{1, 2, 3, 4, 5, 6}");
}

TEST_F(Spread, TasksSeeTheDeltaVersionOfTheDriver) {
  Write(Numbers(), &cluster_, "source");
  TwiceCluster reader;
  reader.at_turn = [&](int /*turn*/) { Write("#table({\"n\"}, {{0}})", nullptr, "source"); };
  const QueryReport report =
      Write(R"(Table.SelectRows(DeltaLake.Table(Folder.Contents("source")), each [n] > 2))", &reader);
  // The first file's statistics rule it out.
  EXPECT_TRUE(report.why.starts_with("Executors ran 2 tasks in 1 stage.")) << report.why;
  EXPECT_EQ(Written(), "{3, 4, 5, 6}");
}

TEST_F(Spread, TasksShareTheClock) {
  Write(Numbers(R"(Table.TransformColumns(Typed, {"n", each DateTime.LocalNow()}))"), &cluster_);
  EXPECT_EQ(cluster_.stages(), 1);
  EXPECT_EQ(Evaluate(R"(List.Count(List.Distinct(DeltaLake.Table(Folder.Contents("out"))[n])))"), "1");
}

TEST_F(Spread, FilesThatTheDriverCannotSeeAreNotCommitted) {
  cluster_.at_turn = [&](int turn) {
    if (turn == 2) fs::remove_all(folder_ / "out");
  };
  const QueryReport report = Write(Numbers(), &cluster_);
  EXPECT_TRUE(report.error.contains("the driver does not find it there")) << report.error;
  EXPECT_FALSE(fs::exists(folder_ / "out"));
}

TEST_F(Spread, SourcesThatExecutorsCannotSeeAreNoErrorsToDrop) {
  const std::string query = Numbers("Table.RemoveRowsWithErrors(Typed)");
  cluster_.at_turn = [&](int /*turn*/) { fs::remove_all(folder_ / "in"); };
  const QueryReport report = Write(query, &cluster_);
  EXPECT_TRUE(report.error.contains("An executor finds none of its files")) << report.error;
}

TEST_F(Spread, ATaskThatFailsOnlyWhenItRunsAgainStopsTheRun) {
  for (const char* then :
       {"Table.Distinct(Typed)", R"(Table.AddIndexColumn(Table.SelectRows(Typed, each [n] > 0), "i"))"}) {
    const std::string query = Numbers(then);
    TwiceCluster cluster;
    cluster.at_turn = [&](int turn) {
      if (turn == 1) Put("1.csv", "x\n");
    };
    const QueryReport report = Write(query, &cluster);
    EXPECT_TRUE(report.error.contains("run again, after its executor was lost")) << report.error;
    EXPECT_FALSE(fs::exists(folder_ / "out"));
  }
}

}  // namespace
}  // namespace pqflow
