#include "format/arrow/arrow_table.h"

#include <arrow/c/abi.h>

#include <cerrno>

namespace pqflow {
namespace {

// What an ArrowSchema or an ArrowArray points to. A consumer may move a child out, and keep only that.
template <class Node>
struct Family {
  explicit Family(size_t count) : children(count) {
    for (Node& child : children) pointers.push_back(&child);
  }
  Family(const Family&) = delete;
  ~Family() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::vector<Node> children;
  std::vector<Node*> pointers;
};

struct SchemaData : Family<ArrowSchema> {
  using Family::Family;
  std::string name, format;
};

struct ArrayData : Family<ArrowArray> {
  using Family::Family;
  std::vector<Ref<const Object>> owners;
  std::vector<const void*> buffers;
};

struct StreamData {
  std::shared_ptr<const ArrowTable> table;
  size_t next = 0;
};

template <class Data, class Node>
void Release(Node* node) {
  delete static_cast<Data*>(node->private_data);
  node->release = nullptr;
}

void Export(const ArrowField& field, ArrowSchema* out) {
  auto data = std::make_unique<SchemaData>(field.children.size());
  data->name = field.name;
  data->format = field.format;
  for (size_t child = 0; child < field.children.size(); ++child)
    Export(field.children[child], data->pointers[child]);
  *out = {.format = data->format.c_str(),
          .name = data->name.c_str(),
          .flags = ARROW_FLAG_NULLABLE,
          .n_children = std::ssize(field.children),
          .children = data->pointers.data(),
          .release = Release<SchemaData>};
  out->private_data = data.release();
}

void Export(const ArrowChunk& chunk, ArrowArray* out) {
  auto data = std::make_unique<ArrayData>(chunk.children.size());
  data->owners = chunk.owners;
  data->buffers = chunk.buffers;
  for (size_t child = 0; child < chunk.children.size(); ++child)
    Export(chunk.children[child], data->pointers[child]);
  *out = {.length = chunk.length,
          .null_count = chunk.null_count,
          .offset = chunk.offset,
          .n_buffers = std::ssize(chunk.buffers),
          .n_children = std::ssize(chunk.children),
          .buffers = data->buffers.data(),
          .children = data->pointers.data(),
          .release = Release<ArrayData>};
  out->private_data = data.release();
}

int GetSchema(ArrowArrayStream* stream, ArrowSchema* out) noexcept try {
  Export(static_cast<StreamData*>(stream->private_data)->table->row, out);
  return 0;
} catch (const std::bad_alloc&) {
  return ENOMEM;
}

int GetNext(ArrowArrayStream* stream, ArrowArray* out) noexcept try {
  auto& [table, next] = *static_cast<StreamData*>(stream->private_data);
  *out = {};
  if (next < table->batches.size()) Export(table->batches[next++], out);
  return 0;
} catch (const std::bad_alloc&) {
  return ENOMEM;
}

}  // namespace

void ExportSchema(const ArrowTable& table, ArrowSchema* out) { Export(table.row, out); }

void ExportStream(const std::shared_ptr<const ArrowTable>& table, ArrowArrayStream* out) {
  *out = {.get_schema = GetSchema,
          .get_next = GetNext,
          .get_last_error = [](ArrowArrayStream*) { return "pqflow ran out of memory."; },
          .release = Release<StreamData>,
          .private_data = new StreamData{table}};
}

}  // namespace pqflow
