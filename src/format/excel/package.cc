#include "format/excel/package.h"

#include <isa-l/igzip_lib.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>

#include "format/encoding.h"

namespace pqflow {
namespace {

// Real sheets shrink about tenfold, and deflate can reach a thousandfold.
constexpr uint64_t kMaxExpansion = 500;
constexpr uint64_t kAnyExpansionBytes = uint64_t{64} << 20;

constexpr std::string_view kCompoundFileMark = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

}  // namespace

class Package::PartReader {
 public:
  PartReader(const Package& package, const std::string& part) : package_(&package), part_(part) {
    const std::lock_guard lock(package.mutex_);
    const int64_t index = package.Find(part);
    zip_stat_t entry;
    if (index < 0 || zip_stat_index(package.archive_, index, 0, &entry) != 0) {
      throw package.Damaged(part, "the part is missing");
    }
    const uint64_t stored = std::min<uint64_t>(entry.comp_size, package.bytes_->size());
    if (entry.size > kAnyExpansionBytes && entry.size / kMaxExpansion > stored) {
      throw package.TooLarge(part, Format("expands to more than {} times its stored size", kMaxExpansion));
    }
    if (entry.encryption_method != ZIP_EM_NONE) {
      throw package.Unsupported("Reading an encrypted workbook", "Save a copy without the password.");
    }
    left_ = entry.size;
    crc_ = entry.crc;
    deflated_ = entry.comp_method == ZIP_CM_DEFLATE;
    isal_inflate_init(&inflater_);
    inflater_.crc_flag = ISAL_GZIP_NO_HDR;  // Raw deflate, and a CRC-32 of its output.
    file_ = zip_fopen_index(package.archive_, index, deflated_ ? ZIP_FL_COMPRESSED : 0);
    if (file_ == nullptr) throw package.Damaged(part, zip_strerror(package.archive_));
  }
  PartReader(const PartReader&) = delete;
  ~PartReader() {
    const std::lock_guard lock(package_->mutex_);
    zip_fclose(file_);
  }

  size_t Read(char* into, size_t size) {
    const size_t count = deflated_ ? Inflate(into, size) : ReadEntry(into, size);
    if (count > left_) throw package_->Damaged(part_, "it is longer than the ZIP directory says");
    left_ -= count;
    return count;
  }

 private:
  // With libzip's own zlib this would be the largest cost of reading a sheet.
  size_t Inflate(char* into, size_t size) {
    inflater_.next_out = reinterpret_cast<uint8_t*>(into);
    inflater_.avail_out = size;
    while (inflater_.avail_out > 0 && inflater_.block_state != ISAL_BLOCK_FINISH) {
      if (inflater_.avail_in == 0) {
        inflater_.next_in = input_.data();
        inflater_.avail_in = ReadEntry(reinterpret_cast<char*>(input_.data()), input_.size());
      }
      const auto progress = [&] {
        return std::tuple(inflater_.avail_in, inflater_.avail_out, inflater_.block_state);
      };
      const auto before = progress();
      if (isal_inflate(&inflater_) != ISAL_DECOMP_OK || progress() == before) {
        throw package_->Damaged(part_, "it cannot be decompressed");
      }
    }
    if (inflater_.block_state == ISAL_BLOCK_FINISH && inflater_.crc != crc_) {
      throw package_->Damaged(part_, "its checksum is wrong");
    }
    return size - inflater_.avail_out;
  }

  size_t ReadEntry(char* into, size_t size) {
    const std::lock_guard lock(package_->mutex_);
    size_t total = 0;
    while (total < size) {
      const zip_int64_t count = zip_fread(file_, into + total, size - total);
      if (count < 0) throw package_->Damaged(part_, zip_file_strerror(file_));
      if (count == 0) break;
      total += count;
    }
    return total;
  }

  Ref<const Package> package_;
  std::string part_;
  zip_file_t* file_ = nullptr;
  uint64_t left_ = 0;
  uint32_t crc_ = 0;
  bool deflated_ = false;
  inflate_state inflater_;
  std::array<uint8_t, 32 << 10> input_;
};

Package::Package(const Binary& binary) : path_(binary.Path()), bytes_(binary.Load()) {
  if (!bytes_->view().starts_with("PK")) ThrowNotZip();
  zip_source_t* source = zip_source_buffer_create(bytes_->data(), bytes_->size(), 0, nullptr);
  archive_ = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive_ != nullptr) return;
  zip_source_free(source);
  throw Invalid("File contains corrupted data.",
                "The workbook's ZIP directory is missing or damaged. It may be only partly copied or saved.");
}

Package::~Package() { zip_discard(archive_); }

void Package::ThrowNotZip() const {
  const std::string_view bytes = bytes_->view();
  if (bytes.starts_with(kCompoundFileMark)) {
    if (bytes.contains(EncodeText("EncryptedPackage", kUtf16))) {
      throw Unsupported("Reading an encrypted workbook", "Save a copy without the password or label.");
    }
    throw Unsupported("Reading an Excel 97-2003 workbook (.xls)", "Save it as .xlsx.");
  }
  const std::string start = DecodeText(bytes.substr(0, 1024));
  const size_t first = start.find_first_not_of(" \t\r\n");
  const char* hint = "This is not an Excel workbook. Filter it out, or read it with another function.";
  if (path_.compare(path_.find_last_of("/\\") + 1, 2, "~$") == 0) {
    hint =
        "This is the lock file that Excel keeps beside an open workbook. Filter out names that start with "
        "~$.";
  } else if (bytes.empty()) {
    hint = "The file is empty.";
  } else if (first != std::string::npos && start[first] == '<') {
    hint = "This is HTML or XML, not a workbook. Read it with Web.Page or Xml.Tables, or save it as .xlsx.";
  } else if (bytes.starts_with("%PDF")) {
    hint = "This is a PDF file, not a workbook.";
  } else if (std::none_of(start.begin(), start.end(), [](unsigned char byte) { return byte < '\t'; })) {
    hint = "This is text such as CSV, not a workbook. Read it with Csv.Document.";
  }
  throw Invalid("The input couldn't be recognized as a valid Excel document.", hint);
}

int64_t Package::Find(std::string part) const {
  // Only the exact name is found by hashing.
  if (const int64_t index = zip_name_locate(archive_, part.c_str(), 0); index >= 0) return index;
  if (const int64_t index = zip_name_locate(archive_, part.c_str(), ZIP_FL_NOCASE); index >= 0) return index;
  std::replace(part.begin(), part.end(), '/', '\\');  // As some Windows libraries write them.
  return zip_name_locate(archive_, part.c_str(), ZIP_FL_NOCASE);
}

bool Package::Has(const std::string& part) const {
  const std::lock_guard lock(mutex_);
  return Find(part) >= 0;
}

ByteStream Package::Open(const std::string& part) const {
  return [reader = std::make_shared<PartReader>(*this, part)](char* into, size_t size) {
    return reader->Read(into, size);
  };
}

Error Package::Invalid(std::string_view message, std::string hint) const {
  Error error = DataFormatError(message).WithHint(std::move(hint));
  error.Edit().file = path_;
  return error;
}

Error Package::Damaged(std::string_view part, std::string_view cause) const {
  return Invalid(Format("The workbook is damaged in '{}': {}.", part, cause),
                 "Open it in Excel and save it again.");
}

Fault Package::Unsupported(std::string_view what, std::string hint) const {
  Fault fault = NotImplemented(what, std::move(hint));
  fault.error.Edit().file = path_;
  return fault;
}

Fault Package::TooLarge(std::string_view part, std::string_view limit) const {
  return {Invalid(Format("The part '{}' {}, which is the limit.", part, limit))};
}

}  // namespace pqflow
