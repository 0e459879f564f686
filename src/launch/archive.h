// Structures as MessagePack. Each names its members once, with WK_MEMBERS, for both directions.
#pragma once

#include <msgpack.hpp>

#include "launch/plan.h"

namespace wk::launch {

template <class T>
struct Members;

template <class T>
concept HasMembers = requires(T& x) { Members<T>::of(x); };

template <class T>
std::string to_bytes(const T& value) {
  msgpack::sbuffer buffer;
  msgpack::pack(buffer, value);
  return {buffer.data(), buffer.size()};
}

template <class T>
T from_bytes(std::string_view bytes) {
  return msgpack::unpack(bytes.data(), bytes.size())->as<T>();
}

}  // namespace wk::launch

// Outside any namespace. The members are written `x.name`; new ones go at the end.
#define WK_MEMBERS(Structure, ...)                            \
  template <>                                                 \
  struct wk::launch::Members<wk::Structure> {                 \
    static auto of(auto& x) { return std::tie(__VA_ARGS__); } \
  };

template <wk::launch::HasMembers T>
struct msgpack::adaptor::pack<T> {
  auto& operator()(auto& out, const T& value) const {
    return out.pack(wk::launch::Members<T>::of(value));
  }
};

template <wk::launch::HasMembers T>
struct msgpack::adaptor::convert<T> {
  const msgpack::object& operator()(const msgpack::object& in, T& value) const {
    auto members = wk::launch::Members<T>::of(value);
    in.convert(members);
    return in;  // NOLINT(bugprone-return-const-ref-from-parameter): as msgpack asks.
  }
};

WK_MEMBERS(launch::Result, x.name, x.offset, x.bytes, x.floats)
