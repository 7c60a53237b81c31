// python/src/spark.cc: a run whose cluster is an object of pqflow/spark.py, and the tasks that its executors
// run.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "commands.h"
#include "dataflow/spread/cluster.h"
#include "dataflow/spread/task.h"

namespace pqflow::python {
namespace {

nb::bytes ToBytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::vector<std::string> FromBytes(nb::handle list) {
  std::vector<std::string> all;
  for (const nb::handle item : list) all.emplace_back(ViewOf(nb::cast<nb::bytes>(item)));
  return all;
}

class PythonCluster final : public Cluster {
 public:
  explicit PythonCluster(nb::handle cluster) : cluster_(cluster) {
    settings = {.slots = nb::cast<size_t>(cluster.attr("slots")),
                .task_threads = nb::cast<size_t>(cluster.attr("task_threads")),
                .task_bytes = nb::cast<std::optional<int64_t>>(cluster.attr("task_bytes")),
                .exact_sums = nb::cast<bool>(cluster.attr("exact_sums"))};
  }

  StageResult Run(const Stage& stage, const std::atomic<bool>& stopping) override {
    StageResult result;
    WithPython(stopping, [&](const nb::object& is_stopping) {
      const nb::object answer =
          cluster_.attr("run")(ToStr(stage.title), ToBytes(stage.job), ToBytes(stage.secrets), stage.tasks,
                               stage.chosen, stage.input, stage.partitions, is_stopping);
      result = {nb::cast<size_t>(answer[0]), FromBytes(answer[1])};
    });
    return result;
  }

  std::vector<std::string> Fetch(size_t stage, const std::vector<size_t>& partitions,
                                 const std::atomic<bool>& stopping) override {
    std::vector<std::string> blocks;
    WithPython(stopping, [&](const nb::object& is_stopping) {
      blocks = FromBytes(cluster_.attr("fetch")(stage, partitions, is_stopping));
    });
    return blocks;
  }

 private:
  void WithPython(const std::atomic<bool>& stopping,
                  const std::function<void(const nb::object&)>& call) const {
    const nb::gil_scoped_acquire acquired;
    try {
      call(nb::cpp_function([&stopping] { return stopping.load(); }));
    } catch (const nb::python_error& problem) {
      if (stopping) return;
      throw Fault{
          Error("pqflow.SparkFailed", nb::cast<std::string>(cluster_.attr("describe")(problem.value())))
              .WithHint("Every executor needs this release of pqflow. Spark's logs have the rest.")};
    }
  }

  nb::handle cluster_;
};

nb::tuple RefreshOnSpark(const std::vector<std::string>& words, nb::handle onelake, nb::handle spark) {
  PythonCluster cluster(spark);
  return Refresh(words, onelake, nb::none(), &cluster);
}

nb::bytes RunTask(Task& task) {
  std::string report;
  {
    const nb::gil_scoped_release released;
    report = task.Run();
  }
  return ToBytes(report);
}

nb::object NextBlock(Task& task) {
  const std::optional<Task::Block> block = task.NextBlock();
  if (!block) return nb::none();
  return nb::make_tuple(block->partition, block->number, ToBytes(block->bytes));
}

}  // namespace

void BindSpark(nb::module_& module) {
  nb::module_ spark = module.def_submodule("spark");
  spark.def("run", RefreshOnSpark, nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Task>(spark, "Task")
      .def("__init__", [](Task* task, const nb::bytes& job, const nb::bytes& secrets,
                          size_t number) { new (task) Task(ViewOf(job), ViewOf(secrets), number); })
      .def("receive", [](Task& task, size_t sender, size_t number,
                         const nb::bytes& block) { task.Receive(sender, number, ViewOf(block)); })
      .def("run", RunTask)
      .def("next_block", NextBlock);
}

}  // namespace pqflow::python
