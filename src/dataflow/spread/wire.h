// dataflow/spread/wire.h: data as bytes, for another process of the same release to read back.
//
// A struct travels if it is plain bytes, or if `Fields(it)` ties its members. Call these inside RunGuarded.
#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>

#include "column/batch.h"
#include "column/cell_bytes.h"
#include "dataflow/spread/sites.h"
#include "eval/context.h"

namespace pqflow {

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

class Packer {
 public:
  enum class Purpose : uint8_t {
    kRows,    // Every value is computed and goes whole. One that cannot is a CannotSpread.
    kReport,  // A value that no report would show becomes null, and errors lose their secrets.
  };

  Packer(Sites& sites, Purpose purpose) : sites_(sites), purpose_(purpose) {}

  std::string_view view() const { return out_.view(); }

  void Put(const std::string& text) { PutBytes(text); }
  void Put(const Site* site) { Put(sites_.NameOf(site)); }
  void Put(const Value& value) { PutCells({value}); }
  void Put(const Error& error);
  void Put(const Column& column);
  void Put(const Batch& batch);

  template <class T>
  void Put(const std::optional<T>& item) {
    Put(item.has_value());
    if (item) Put(*item);
  }

  template <class T>
  void Put(const T& item) {
    if constexpr (requires(T& own) { Fields(own); }) {
      Put(Fields(const_cast<T&>(item)));
    } else if constexpr (TupleLike<T>) {
      std::apply([this](const auto&... parts) { (this->Put(parts), ...); }, item);
    } else if constexpr (std::ranges::range<T>) {
      Put(item.size());
      for (const typename T::value_type& each : item) Put(each);
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      out_.Put(item);
    }
  }

 private:
  void PutBytes(std::string_view bytes);
  void PutCells(const std::vector<Lazy>& cells);
  void PutWithUnpacked(const std::function<void(Unpacked&)>& write);
  void PutUnpacked(const Lazy& cell);
  void PutParts(const Value& value);
  void PutType(const Type& type);

  Sites& sites_;
  Purpose purpose_;
  ByteWriter out_{4096};
  size_t depth_ = 0;
};

class Unpacker {
 public:
  // Only tables need the context.
  Unpacker(Sites& sites, Ref<const Buffer> bytes, Context* context)
      : sites_(sites), buffer_(std::move(bytes)), next_(buffer_->data()), context_(context) {}

  void Get(std::string& text) { text = TakeText(); }
  void Get(const Site*& site) { site = sites_.Find(Take<std::optional<SiteName>>()); }
  void Get(Value& value) { value = TakeCells()[0].value(); }
  void Get(Error& error);
  void Get(Column& column);
  void Get(Batch& batch);

  template <class T>
  void Get(std::optional<T>& item) {
    if (Take<bool>()) item = Take<T>();
  }

  template <class T>
  void Get(T& item) {
    if constexpr (requires { Fields(item); }) {
      auto fields = Fields(item);
      Get(fields);
    } else if constexpr (TupleLike<T>) {
      std::apply([this](auto&... parts) { (this->Get(parts), ...); }, item);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto left = Take<size_t>(); left > 0; --left) Get(item[Take<typename T::key_type>()]);
    } else if constexpr (std::ranges::range<T>) {
      for (auto left = Take<size_t>(); left > 0; --left)
        item.insert(item.end(), Take<typename T::value_type>());
    } else {
      item = TakeBytes<T>(next_);
    }
  }

  template <class T>
  T Take() {
    T item{};
    Get(item);
    return item;
  }

 private:
  std::string_view TakeText();
  std::vector<Lazy> TakeCells();
  void GetWithUnpacked(const std::function<void(const char*& bytes, const Unpacked&)>& read);
  Lazy TakeUnpacked();
  Value TakeParts();
  Value TakeType();

  Sites& sites_;
  Ref<const Buffer> buffer_;
  const char* next_;
  Context* context_;
};

template <class T>
std::string Pack(Sites& sites, Packer::Purpose purpose, const T& item) {
  Packer packer(sites, purpose);
  packer.Put(item);
  return std::string(packer.view());
}

template <class T>
T Unpack(Sites& sites, Context* context, std::string_view bytes) {
  return Unpacker(sites, Make<Buffer>(bytes), context).Take<T>();
}

}  // namespace pqflow
