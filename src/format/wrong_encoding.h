// format/wrong_encoding.h: notes how a file that is read in the wrong encoding garbles its text.
#pragma once

#include "eval/context.h"
#include "format/encoding.h"

namespace pqflow {

// DetectEncoding for the start of `binary`, with a note if a byte-order mark overrules the M's code page.
Encoding ReadEncoding(const Context& context, const Value& binary, int code_page);

// Call it after each block that `decoder` decodes from `binary`, before the text is used. It does nothing
// unless the decoder has doubts, and then reads the file once more at most.
void CheckEncoding(const Context& context, const Value& binary, const Decoder& decoder);

// As DecodeText, for all of a binary, with that check.
std::string DecodeFile(const Context& context, const Value& binary, int code_page);

}  // namespace pqflow
