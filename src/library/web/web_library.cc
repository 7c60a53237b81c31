// library/web/web_library.cc: Web.Contents and Web.Headers.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "format/encoding.h"
#include "library/csv/csv_options.h"
#include "library/files/locate.h"
#include "library/namespaces.h"
#include "library/sharepoint/files.h"
#include "library/web/request.h"
#include "value/function.h"
#include "value/record.h"
#include "value/type.h"

namespace pqflow {
namespace {

// A header that comes twice is joined by commas. Cookies are credentials, so M never sees them.
Value HeadersRecord(const HttpResponse& response) {
  HttpHeaders joined;
  for (const auto& [name, value] : response.headers) {
    if (absl::StartsWithIgnoreCase(name, "Set-Cookie")) continue;
    const auto same = std::find_if(joined.begin(), joined.end(), [&](const auto& header) {
      return absl::EqualsIgnoreCase(header.first, name);
    });
    if (same != joined.end()) {
      same->second += ',' + value;
    } else {
      joined.emplace_back(name, value);
    }
  }
  std::vector<std::pair<std::string, Lazy>> fields;
  for (auto& [name, value] : joined) {
    // HTTP/2 sends names in lower case, and queries spell them as HTTP/1.1 does.
    const bool is_lower =
        std::none_of(name.begin(), name.end(), absl::ascii_isupper) && !name.starts_with("x-");
    for (size_t at = 0; is_lower && at < name.size(); ++at) {
      if (at == 0 || name[at - 1] == '-') name[at] = absl::ascii_toupper(name[at]);
    }
    fields.emplace_back(name == "Etag" ? "ETag" : DecodeText(name), DecodeText(value));
  }
  return MakeRecord(std::move(fields));
}

Value MediaType(const HttpResponse& response) {
  const std::optional<std::string_view> type = response.Header("Content-Type");
  return type ? Value(DecodeText(absl::StripAsciiWhitespace(type->substr(0, type->find(';'))))) : Value();
}

// No field sends the request until it is read.
Value MetadataOf(const Download& download, const std::string& address) {
  static const NamesRef names =
      MakeNames({"Content.Type", "Content.Uri", "Content.Name", "Headers", "Response.Status"});
  static const Value uri_type = FunctionType("() as text");
  const auto part = [&](Value (*of)(const HttpResponse&)) {
    return Defer([download, of] { return of(download.Wait()); });
  };
  return MakeRecord(names,
                    {part(MediaType), MakeFunction(uri_type, [address](Arguments) { return Value(address); }),
                     DecodeText(PercentDecode(address.substr(address.rfind('/') + 1))), part(HeadersRecord),
                     part([](const HttpResponse& response) { return Value(response.status); })});
}

Value MappedContents(const Context& context, const std::string& address, const Value& options) {
  const SpeltLocation file = LocateSource(context, address);
  if (!Option(options, "Content").IsNull() || !Option(options, "Query").IsNull()) {
    throw Fault{
        Error("DataSource.Error",
              Format("--map leads '{}' to a file, which cannot answer Content or Query.", file.spelling))
            .WithHint("Map only the addresses of files.")};
  }
  return FileBinary(context, file).WithMetadata(MakeRecord({{"Response.Status", 200}}));
}

void CheckOptions(std::string_view function, const Value& options) {
  if (options.IsNull()) return;
  CheckOptionNames(function, options.AsRecord(),
                   {"ApiKeyName", "Content", "ExcludedFromCacheKey", "Headers", "IsRetry",
                    "ManualStatusHandling", "Query", "RelativePath", "Timeout"});
}

Value Contents(Context& context, Arguments arguments) {
  const Value& options = arguments[1];
  CheckOptions("Web.Contents", options);
  const std::string address = AddressFrom(arguments[0], options);
  if (IsMapped(context, address)) return MappedContents(context, address, options);
  const WebRequest request = RequestFrom("Web.Contents", address, options);
  std::optional<Download> download =
      request.content ? std::nullopt : SharePointFile(context, address, request.http.final_statuses);
  if (!download) download = Prepare(context, request);
  download->Expect();
  const std::string shown = request.http.url.Shown();
  return DownloadBinary(context, *download, shown).WithMetadata(MetadataOf(*download, shown));
}

Value Headers(Context& context, Arguments arguments) {
  const Value& options = arguments[1];
  CheckOptions("Web.Headers", options);
  WebRequest request = RequestFrom("Web.Headers", AddressFrom(arguments[0], options), options);
  if (request.content) throw ExpressionError("Web.Headers does not take the Content option.");
  request.http.method = "HEAD";
  const Download download = Prepare(context, std::move(request));
  const HttpResponse& response = download.Wait();
  return HeadersRecord(response).WithMetadata(MakeRecord({{"Response.Status", response.status}}));
}

}  // namespace

void AddWebLibrary(Library& library) {
  library.Function(
      {"Web.Contents(url as text, optional options as nullable record) as binary",
       "The reply to a GET, or with Content a POST, which is sent when its bytes or its metadata "
       "are needed."},
      Contents);
  library.Function({"Web.Headers(url as text, optional options as nullable record) as record",
                    "The headers of the reply to a HEAD request, with Response.Status in the metadata."},
                   Headers);
}

}  // namespace pqflow
