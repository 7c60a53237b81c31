// storage/store.h: a place that holds files. Paths use `/`. Any thread may call anything.
//
// A missing file or folder is an ordinary result where the return type allows it, and otherwise the M error
// DataSource.NotFound. Every other failure is a Fault that names the path and the cause.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/buffer.h"
#include "value/error.h"

namespace pqflow {

struct FileInfo {
  std::string name;
  bool is_folder = false;
  bool read_only = false;
  int64_t size = 0;
  int64_t created_ticks = 0, modified_ticks = 0, accessed_ticks = 0;  // UTC, as in Moment.
  // Tells apart the folders that links lead to, so that a walk can see a loop. Zero where there are no links.
  uint64_t identity = 0;
};

class InputFile {
 public:
  virtual ~InputFile() = default;
  virtual size_t Size() const = 0;
  // Differs once the file has changed. Zero from a store that pins the version itself.
  virtual uint64_t Stamp() const { return 0; }
  // As Binary::ReadAt.
  virtual size_t ReadAt(size_t offset, char* into, size_t size) const = 0;
};

// One thread at a time.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void Append(std::string_view bytes) = 0;
  // Returns once the bytes and the file's name would survive a power cut.
  virtual void Finish() = 0;
};

class Store {
 public:
  virtual ~Store() = default;

  virtual std::optional<FileInfo> Stat(const std::string& path) = 0;
  // One level, sorted ordinally by name.
  virtual std::optional<std::vector<FileInfo>> List(const std::string& folder) = 0;
  virtual std::unique_ptr<InputFile> Open(const std::string& path) = 0;

  // A new file, in folders that are made if need be.
  virtual std::unique_ptr<OutputFile> Create(const std::string& path) = 0;
  // Makes the whole file appear at once and durably; false if the name is taken.
  virtual bool CreateIfAbsent(const std::string& path, std::string_view bytes) = 0;
  // Gives a finished file another name in its folder, at once and durably, replacing any file of that name.
  virtual void Rename(const std::string& from, const std::string& to) = 0;
  // A file, or a folder if it is empty. What is missing is not a failure.
  virtual void Remove(const std::string& path) = 0;
};

// This machine's file system.
Store& LocalStore();

struct Location {
  Store* store = &LocalStore();
  std::string path;

  Location Child(std::string_view name) const;
  Ref<const Buffer> ReadAll() const;
};

// However they are spelt. A place lies inside itself.
bool LiesInside(const Location& inner, const Location& outer);
// Whether either lies inside the other.
bool Overlap(const Location& first, const Location& second);

Fault FileChanged(std::string_view path);

}  // namespace pqflow
