#include "library/files/azure_storage.h"

#include <algorithm>

#include "library/files/locate.h"
#include "storage/remote/remote_store.h"
#include "storage/remote/remote_stores.h"
#include "table/operators.h"
#include "table/scan.h"
#include "value/record.h"

namespace pqflow {
namespace {

constexpr int64_t kMaxConcurrentRequests = 256;
constexpr int64_t kLeastRequestBytes = 4096;

// They only tune, so a number beyond the limits is taken as the limit.
std::optional<size_t> Amount(const Value& options, std::string_view name, int64_t least, int64_t most) {
  const Value amount = Option(options, name);
  if (amount.IsNull()) return std::nullopt;
  if (amount.AsInt64() < 1) throw ArgumentOutOfRange(name, amount);
  return std::clamp(amount.AsInt64(), least, most);
}

SpeltLocation LocateTuned(const Context& context, const Value& url, const Value& options) {
  const ReadTuning tuning{
      .request_bytes = Amount(options, "RequestSize", kLeastRequestBytes, INT32_MAX),
      .concurrent_requests = Amount(options, "ConcurrentRequests", 1, kMaxConcurrentRequests),
      .block_bytes = Amount(options, "BlockSize", 1, INT32_MAX)};
  SpeltLocation place = LocateSource(context, url);
  if (RemoteStore* store = RemoteStore::Of(place.location)) store->Tune(tuning);
  return place;
}

Value DataLake(Context& context, Arguments arguments) {
  const Value tree = Option(arguments[1], "HierarchicalNavigation");
  const FolderDepth depth =
      !tree.IsNull() && tree.AsLogical() ? FolderDepth::kOneLevel : FolderDepth::kAllFiles;
  return FolderTable(context, LocateTuned(context, arguments[0], arguments[1]), depth, FolderKind::kDataLake);
}

Value Contents(Context& context, Arguments arguments) {
  return FileBinary(context, LocateTuned(context, arguments[0], arguments[1]));
}

Value ContainerTable(Context& context, const std::string& url, const Value& options) {
  return FolderTable(context, LocateTuned(context, url, options), FolderDepth::kAllFiles, FolderKind::kBlobs);
}

// A container can be reached by its name without a listing, which its map or its SAS may not allow.
Value AccountTable(Context& context, const Url& account, const Value& options) {
  const NamesRef names = MakeNames({"Name", "Data"});
  const auto row = [&context, account, options](const std::string& name) -> std::vector<Lazy> {
    Url container = account;
    container.path += (account.path.ends_with('/') ? "" : "/") + PercentEncode(name);
    return {name, Defer([&context, url = container.Text(), options] {
              return ContainerTable(context, url, options);
            })};
  };
  const Value type = TableType(names);
  const auto list = [&context, account, row, type] {
    const Location place = LocateSource(context, account.Text()).location;
    std::vector<std::vector<Lazy>> rows;
    for (const FileInfo& entry : place.store->List(place.path).value_or(std::vector<FileInfo>())) {
      if (entry.is_folder) rows.push_back(row(entry.name));
    }
    return Value(FromCells(context, type, rows));
  };
  const auto listed = [&context, key = "containers " + account.Text(), list] {
    return AsPlan(context.Remember(key, list));
  };
  const auto table =
      Make<Plan>(context, Format("List the containers of {}", account.Shown()), type, std::vector<PlanRef>(),
                 [listed](const ScanRequest& request) { return listed()->Scan(request); });
  table->navigate = [names, row, listed](const Record& key) -> std::optional<Value> {
    if (key.size() != 1 || key.Find("Name") == nullptr) return listed()->FindRow(key);
    return MakeRecord(names, row(key.Get("Name").AsString()));
  };
  return table;
}

Value Blobs(Context& context, Arguments arguments) {
  const std::string text = BlobAccountUrl(arguments[0].AsString());
  const std::optional<Url> url = Url::Parse(text);
  if (!url) throw DataFormatError("The account must be the name of a storage account, or a URL.");
  const size_t names = std::count(url->path.begin(), url->path.end() - 1, '/');
  const bool is_account = url->IsHttp() && names == (IsEmulator(*url) ? 1 : 0);
  return is_account ? AccountTable(context, *url, arguments[1]) : ContainerTable(context, text, arguments[1]);
}

}  // namespace

std::string BlobAccountUrl(const std::string& account) {
  if (account.contains("://")) return account;
  return Format("https://{}{}", account, !account.contains('.') ? ".blob.core.windows.net" : "");
}

void AddAzureStorageFunctions(Library& library) {
  library.Function(
      {"AzureStorage.DataLake(endpoint as text, optional options as nullable record) as table",
       "The files below a URL in Azure Data Lake Storage or OneLake; with HierarchicalNavigation, one "
       "level at a time."},
      DataLake);
  library.Function(
      {"AzureStorage.DataLakeContents(url as text, optional options as nullable record) as binary",
       "The bytes of a file in Azure Data Lake Storage or OneLake."},
      Contents);
  library.Function({"AzureStorage.Blobs(account as text, optional options as nullable record) as table",
                    "The containers of a storage account; or, for a container's URL, its blobs."},
                   Blobs);
  library.Function({"AzureStorage.BlobContents(url as text, optional options as nullable record) as binary",
                    "The bytes of a blob in Azure storage."},
                   Contents);
}

}  // namespace pqflow
