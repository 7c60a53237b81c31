#include "library/web/download.h"

#include "eval/loss_report.h"
#include "library/host.h"
#include "table/expected_files.h"
#include "value/activity.h"
#include "value/look_ahead.h"

namespace pqflow {
namespace {

constexpr size_t kMostBytesAhead = size_t{128} << 20;

// Files that a step will read in this order.
struct Sequence {
  struct File {
    ReplyRef reply;
    size_t bytes = 0;
  };

  std::vector<File> files;
  std::atomic<size_t> demanded = 0;

  void StartAfter(size_t index) {
    size_t bytes = 0;
    for (size_t left = ItemsAhead(++demanded); left > 0 && ++index < files.size(); --left) {
      bytes += files[index].bytes;
      if (bytes > kMostBytesAhead) return;
      files[index].reply->Start();
    }
  }
};

class Downloaded final : public Binary, public ExpectingFile {
 public:
  Downloaded(const Context& context, Download download, std::string path, size_t expected_bytes)
      : context_(context),
        download_(std::move(download)),
        path_(std::move(path)),
        expected_bytes_(expected_bytes) {}

  size_t Size() const override { return Arrived().size(); }
  size_t ReadAt(size_t offset, char* into, size_t size) const override {
    const size_t count = Arrived().ReadAt(offset, into, size);
    NoteBytesRead(count);
    return count;
  }
  Ref<const Buffer> Load() const override {
    NoteBytesRead(Size());
    return download_.reply->Body();
  }
  std::string Path() const override { return path_; }

  void ExpectInOrder(std::span<const Value> files) const override {
    if (!context_.settings.partitioned) return;
    const auto sequence = std::make_shared<Sequence>();
    std::vector<const Downloaded*> members;
    for (const Value& file : files) {
      const auto* member = dynamic_cast<const Downloaded*>(&file.AsBinary());
      if (member == nullptr || !member->download_.may_start_early) continue;
      members.push_back(member);
      sequence->files.push_back({member->download_.reply, member->expected_bytes_});
    }
    for (size_t index = 0; index < members.size(); ++index) {
      const std::scoped_lock lock(members[index]->mutex_);
      members[index]->place_ = {sequence, index};
    }
  }

 private:
  using Place = std::pair<std::shared_ptr<Sequence>, size_t>;

  const Reply& Arrived() const {
    if (Rehearsal::current == nullptr) {
      std::unique_lock lock(mutex_);
      const auto [sequence, index] = std::exchange(place_, {});
      lock.unlock();
      if (sequence) {
        download_.reply->Start();
        sequence->StartAfter(index);
      }
    } else if (expected_bytes_ > kMostBytesAhead / ItemsAhead(SIZE_MAX / 8)) {
      EndAnyRehearsal();  // A window of such files would pass the limit.
    }
    download_.Wait();
    context_.losses->NoteRead(path_);
    return *download_.reply;
  }

  const Context& context_;
  const Download download_;
  const std::string path_;
  const size_t expected_bytes_;
  mutable std::mutex mutex_;
  mutable Place place_;  // Until it is first read.
};

}  // namespace

Network& NetworkOf(const Context& context) {
  if (context.host == nullptr) throw NotImplemented("Sending requests without a host");
  return context.host->network();
}

bool IsMapped(const Context& context, std::string_view address) {
  return context.host != nullptr && context.host->Maps(address);
}

void Download::Expect() const {
  if (!may_start_early) return;
  if (Rehearsal::current != nullptr) reply->Start();
  LookAhead();
}

const HttpResponse& Download::Wait() const {
  if (reply->arrived()) return reply->Wait();
  if (!may_start_early) EndAnyRehearsal();
  reply->Start();
  EndAnyRehearsal([reply = reply] { return reply->arrived(); });
  if (may_start_early) LookAhead();
  return reply->Wait();
}

Ref<const Buffer> Download::Body() const {
  Wait();
  NoteBytesRead(reply->size());
  return reply->Body();
}

Value DownloadBinary(const Context& context, Download download, std::string path, size_t expected_bytes) {
  return Make<Downloaded>(context, std::move(download), std::move(path), expected_bytes);
}

}  // namespace pqflow
