// library/files/files_library.cc: the connectors for files and folders.
#include "library/files/azure_storage.h"
#include "library/files/locate.h"
#include "library/namespaces.h"

namespace pqflow {
namespace {

template <FolderDepth kDepth>
Value WindowsFolder(Context& context, Arguments arguments) {
  return FolderTable(context, LocateSource(context, arguments[0]), kDepth, FolderKind::kWindows);
}

Value FileContents(Context& context, Arguments arguments) {
  return FileBinary(context, LocateSource(context, arguments[0]));
}

}  // namespace

void AddFilesLibrary(Library& library) {
  library.Function({"Folder.Files(path as text, optional options as nullable record) as table",
                    "A row for each file in a folder and in the folders below it, in ordinal order of path."},
                   WindowsFolder<FolderDepth::kAllFiles>);
  library.Function(
      {"Folder.Contents(path as text, optional options as nullable record) as table",
       "A row for each file and folder directly in a folder. A folder's Content is its own listing."},
      WindowsFolder<FolderDepth::kOneLevel>);
  library.Function({"File.Contents(path as text, optional options as nullable record) as binary",
                    "A file's bytes, read when they are needed."},
                   FileContents);
  AddAzureStorageFunctions(library);
}

}  // namespace pqflow
