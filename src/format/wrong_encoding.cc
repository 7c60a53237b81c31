#include "format/wrong_encoding.h"

#include <unicode/utf8.h>

#include <array>
#include <set>

#include "eval/loss_report.h"
#include "format/byte_stream.h"

namespace pqflow {
namespace {

Error Cause(const Value& binary, const std::string& message, std::string hint) {
  Error error = DataFormatError(message).WithHint(std::move(hint));
  error.Edit().file = binary.AsBinary().Path();
  return error;
}

// The distinct characters beyond ASCII; none unless the file is valid UTF-8 throughout.
std::set<std::string> Utf8Characters(const Context& context, const Value& binary) {
  constexpr size_t kBlockBytes = size_t{1} << 18;
  const ByteStream stream = OpenStream(binary);
  Decoder decoder(kUtf8);
  std::set<std::string> characters;
  for (bool last = false; !last;) {
    context.CheckCancelled();
    Buffer block(kBlockBytes);
    block.Resize(stream(block.data(), kBlockBytes));
    last = block.size() < kBlockBytes;
    decoder.Decode(block, 0, last);
    if (decoder.met_invalid_bytes()) return {};
    for (size_t at = 0; at < block.size();) {
      const size_t begin = at;
      U8_FWD_1_UNSAFE(block.data(), at);
      if (at > begin + 1) characters.emplace(block.view().substr(begin, at - begin));
    }
  }
  return characters;
}

Encoding NoteMark(const Context& context, const Value& binary, std::string_view start, int code_page) {
  const Encoding encoding = DetectEncoding(start, code_page);
  if (encoding.code_page == code_page || code_page == kUtf8) return encoding;
  const std::string message =
      Format("The file's byte-order mark says code page {}, which overrules Encoding {}.", encoding.code_page,
             code_page);
  context.losses->RecordOnce(LossRule::kEncodingMarks, Cause(binary, message, {}));
  return encoding;
}

}  // namespace

Encoding ReadEncoding(const Context& context, const Value& binary, int code_page) {
  std::array<char, 4> start{};
  return NoteMark(context, binary, {start.data(), OpenStream(binary)(start.data(), start.size())}, code_page);
}

void CheckEncoding(const Context& context, const Value& binary, const Decoder& decoder) {
  GarbledText& garbled = context.losses->garbled;
  const int code_page = decoder.code_page();
  if (decoder.met_invalid_bytes()) {
    garbled.Add(kReplacement,
                Cause(binary,
                      Format("The file has bytes that mean nothing in code page {}, and they became U+FFFD.",
                             code_page),
                      "Give the file's own code page as Encoding, such as 1252 for Western Europe or 1250 "
                      "for Central Europe."));
  }
  if (!decoder.may_be_utf8()) return;
  const std::string path = binary.AsBinary().Path();
  const std::string key = Format("{} {}", code_page, path);
  if (!path.empty() && garbled.WasExamined(key)) return;
  const Error cause =
      Cause(binary, Format("The file is UTF-8, and reading it in code page {} garbles its text.", code_page),
            "Set Encoding to 65001.");
  for (const std::string& character : Utf8Characters(context, binary)) {
    Buffer bytes(character);
    Decoder(code_page).Decode(bytes, 0, true);
    garbled.Add(bytes.view(), cause);
  }
  garbled.NoteExamined(key);
}

std::string DecodeFile(const Context& context, const Value& binary, int code_page) {
  const Ref<const Buffer> bytes = binary.AsBinary().Load();
  const Encoding encoding = NoteMark(context, binary, bytes->view(), code_page);
  Buffer text(bytes->view().substr(encoding.mark_size));
  Decoder decoder(encoding.code_page);
  decoder.Decode(text, 0, true);
  CheckEncoding(context, binary, decoder);
  return std::string(text.view());
}

}  // namespace pqflow
