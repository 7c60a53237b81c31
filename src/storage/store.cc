#include "storage/store.h"

#include <filesystem>

namespace pqflow {

Location Location::Child(std::string_view name) const {
  Location child = *this;
  if (!path.empty() && !path.ends_with('/')) child.path += '/';
  child.path += name;
  return child;
}

Ref<const Buffer> Location::ReadAll() const {
  const std::unique_ptr<InputFile> file = store->Open(path);
  Ref<Buffer> bytes = Make<Buffer>(file->Size());
  const size_t read = file->ReadAt(0, bytes->data(), bytes->size());
  if (read < bytes->size()) bytes->Resize(read);
  return bytes;
}

bool LiesInside(const Location& inner, const Location& outer) {
  if (inner.store != outer.store) return false;
  const auto plain = [](const Location& place) {
    std::filesystem::path path(place.path);
    if (place.store == &LocalStore()) {
      std::error_code unresolved;
      path = std::filesystem::absolute(path);
      if (auto real = std::filesystem::weakly_canonical(path, unresolved); !unresolved)
        path = std::move(real);
    }
    return (path.lexically_normal() / "").string();
  };
  return plain(inner).starts_with(plain(outer));
}

bool Overlap(const Location& first, const Location& second) {
  return LiesInside(first, second) || LiesInside(second, first);
}

Fault FileChanged(std::string_view path) {
  return {Error("DataSource.Error", Format("The file '{}' was changed or removed during this run.", path))
              .WithHint("Run it again when nothing is writing to the file.")};
}

}  // namespace pqflow
