// library/files/file_binary.cc: a file as an M binary.
#include <xxhash.h>

#include <memory>

#include "eval/loss_report.h"
#include "format/byte_stream.h"
#include "library/files/folder_table.h"
#include "storage/remote/remote_store.h"
#include "table/expected_files.h"

namespace pqflow {
namespace {

// It keeps no file open, since a listing may hold more files than a process may open.
class StoredFile final : public StreamedBinary, public ExpectingFile {
 public:
  StoredFile(LossReport& report, SpeltLocation file) : report_(report), file_(std::move(file)) {}

  const Location& location() const { return file_.location; }
  uint64_t start_hash() const { return start_hash_; }
  void set_start_hash(uint64_t hash) const { start_hash_ = hash; }

  size_t Size() const override {
    if (size_ == kUnknown) OpenFile();
    return size_;
  }
  Ref<const Buffer> Load() const override {
    const std::unique_ptr<InputFile> file = OpenFile();
    auto bytes = Make<Buffer>(file->Size());
    bytes->Resize(file->ReadAt(0, bytes->data(), bytes->size()));
    return bytes;
  }
  size_t ReadAt(size_t offset, char* into, size_t size) const override {
    return OpenFile()->ReadAt(offset, into, size);
  }
  std::string Path() const override { return file_.spelling; }
  bool Seekable() const override { return true; }

  ByteStream Open(size_t offset) const override {
    return [self = Ref<const StoredFile>(this), file = std::shared_ptr<InputFile>(OpenFile()), offset](
               char* into, size_t size) mutable {
      const size_t count = file->ReadAt(offset, into, size);
      const size_t start = std::min(file->Size(), kStartBytes);
      if (offset == 0 && count >= start) self->start_hash_ = XXH3_64bits(into, start) | 1;
      offset += count;
      return count;
    };
  }

  void ExpectInOrder(std::span<const Value> files) const override {
    RemoteStore* const store = RemoteStore::Of(location());
    if (store == nullptr) return;
    std::vector<ExpectedFile> expected;
    for (const Value& file : files) {
      std::optional<Location> place = LocationOfFile(file.AsBinary());
      if (place && place->store == store) expected.push_back({std::move(place->path)});
    }
    store->Expect(expected);
  }

 private:
  static constexpr size_t kUnknown = SIZE_MAX;
  static constexpr size_t kStartBytes = 1024;

  std::unique_ptr<InputFile> OpenFile() const {
    try {
      std::unique_ptr<InputFile> file = file_.location.store->Open(file_.location.path);
      uint64_t first = 0;
      if (!stamp_.compare_exchange_strong(first, file->Stamp()) && first != file->Stamp())
        throw FileChanged(file_.spelling);
      size_ = file->Size();
      report_.NoteRead(file_.spelling, Ref<const Binary>(this));
      return file;
    } catch (const Error&) {  // The store's one M error, which does not know M's spelling.
      throw NotFound(Format("Could not find file '{}'.", file_.spelling), file_);
    }
  }

  LossReport& report_;
  SpeltLocation file_;
  mutable std::atomic<size_t> size_ = kUnknown;
  mutable std::atomic<uint64_t> stamp_ = 0;  // From when it was first opened.
  mutable std::atomic<uint64_t> start_hash_ = 0;
};

}  // namespace

Error NotFound(std::string_view message, const SpeltLocation& place) {
  return Error("DataSource.NotFound", Format("File or Folder: {}", message), place.spelling)
      .WithHint(
          Format("It was looked for at '{}'. Correct the path, or say where the data is with --map FROM=TO.",
                 place.location.path));
}

std::optional<Location> LocationOfFile(const Binary& binary) {
  const auto* file = dynamic_cast<const StoredFile*>(&binary);
  return file != nullptr ? std::optional(file->location()) : std::nullopt;
}

uint64_t HashOfStart(const Binary& binary) {
  const auto* file = dynamic_cast<const StoredFile*>(&binary);
  return file != nullptr ? file->start_hash() : 0;
}

void NoteHashOfStart(const Binary& binary, uint64_t hash) {
  if (const auto* file = dynamic_cast<const StoredFile*>(&binary)) file->set_start_hash(hash);
}

Value FileBinary(const Context& context, SpeltLocation file) {
  return Make<StoredFile>(*context.losses, std::move(file));
}

}  // namespace pqflow
