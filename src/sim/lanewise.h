// Makes a LaneOperation from a function of one lane's values.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "sim/float_math.h"
#include "sim/host_vectors.h"
#include "sim/lane_operation.h"
#include "support/small_floats.h"

namespace wk::sim {

// The types of operands. Functions see 16-bit integers as 32 bits wide, and f16 as double, which
// is wide enough that a result is still rounded correctly.
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;
struct f16;
using f32 = float;
using f64 = double;

// What a function may ask for after its operands.
struct Setting;
struct LaneNumber;
struct SignallingNansWin;

template <class T>
constexpr Number number_of() {
  if constexpr (std::is_same_v<T, bool>) return Number::flag;
  if constexpr (std::is_same_v<T, f16>) return Number::f16;
  if constexpr (std::is_same_v<T, f32>) return Number::f32;
  if constexpr (std::is_same_v<T, f64>) return Number::f64;
  if constexpr (std::is_integral_v<T>) {
    return sizeof(T) == 2 ? Number::int16 : sizeof(T) == 4 ? Number::int32 : Number::int64;
  }
  return Number::none;
}

// Unlike a conversion, this keeps a NaN signalling.
inline double widen_half(uint16_t bits) {
  if ((bits & 0x7fff) <= 0x7c00) return half_to_float(bits);
  return std::bit_cast<double>(u64{bits} >> 15 << 63 | u64{0x7ff} << 52 | u64{bits & 0x3ffU} << 42);
}

template <class T>
auto load_lane(const LaneArguments& arguments, const Row* rows, size_t lane) {
  if constexpr (std::is_same_v<T, Setting>) {
    return arguments.setting;
  } else if constexpr (std::is_same_v<T, LaneNumber>) {
    return static_cast<u32>(lane);
  } else if constexpr (std::is_same_v<T, SignallingNansWin>) {
    return arguments.signalling_nans_win;
  } else if constexpr (std::is_same_v<T, f16>) {
    return widen_half(rows[0][lane]);
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(join(rows[0][lane], rows[1][lane]));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(rows[0][lane]);
  } else if constexpr (std::is_same_v<T, bool>) {
    return rows[0][lane];
  } else {
    return static_cast<std::conditional_t<std::is_signed_v<T>, i32, u32>>(
        static_cast<T>(rows[0][lane]));
  }
}

template <class T, class Value>
void store_lane(const LaneArguments& arguments, size_t lane, Value value) {
  if constexpr (requires { value.flag; }) {
    store_lane<T>(arguments, lane, value.value);
    store_lane<bool>(arguments, lane, value.flag);
  } else if constexpr (std::is_same_v<T, bool>) {
    (*arguments.flags)[lane] = value ? 1 : 0;
  } else if constexpr (std::is_same_v<T, f16>) {
    arguments.result[0][lane] = to_half(value);
  } else if constexpr (sizeof(T) == 8) {
    const auto bits = std::bit_cast<u64>(static_cast<T>(value));
    arguments.result[0][lane] = bits;
    arguments.result[1][lane] = bits >> 32;
  } else if constexpr (sizeof(T) == 4) {
    arguments.result[0][lane] = std::bit_cast<u32>(static_cast<T>(value));
  } else {
    arguments.result[0][lane] = static_cast<u16>(value);
  }
}

template <class Function, class Result, class... Sources, size_t... kIndices>
void run_lanes(const LaneArguments& shared, std::index_sequence<kIndices...> /*indices*/) {
  // No store can change a copy. One made field by field does not stall on the caller's stores.
  const LaneArguments arguments{
      {shared.sources[kIndices]...}, shared.result, shared.flags, shared.batches, shared.setting,
      shared.signalling_nans_win};
  arguments.batches.each_lane([&](size_t lane) {
    store_lane<Result>(
        arguments, lane,
        Function()(load_lane<Sources>(arguments, arguments.sources[kIndices], lane)...));
  });
}

template <class Function, class Result, class... Sources>
void run_function(const LaneArguments& arguments) {
  vectorized([&] {
    run_lanes<Function, Result, Sources...>(arguments, std::index_sequence_for<Sources...>());
  });
}

template <class Result, class... Sources, class Function>
constexpr LaneOperation lanewise(Function /*function*/) {
  return {.run = run_function<Function, Result, Sources...>,
          .result = number_of<Result>(),
          .sources = {number_of<Sources>()...}};
}

template <class T, class... Extras>
constexpr LaneOperation unary(auto function) {
  return lanewise<T, T, Extras...>(function);
}
template <class T, class... Extras>
constexpr LaneOperation binary(auto function) {
  return lanewise<T, T, T, Extras...>(function);
}
template <class T, class... Extras>
constexpr LaneOperation ternary(auto function) {
  return lanewise<T, T, T, T, Extras...>(function);
}

// `function` gives the exact result in 64 bits. It then wraps, or with `clamp` saturates.
template <class Result, class... Sources, class Function>
constexpr LaneOperation exact(Function /*function*/) {
  using Limits = std::numeric_limits<Result>;
  const auto wrapping = [](auto... values) { return Function()(i64{values}...); };
  const auto saturating = [](auto... values) {
    auto result = Function()(i64{values}...);
    if constexpr (requires { result.flag; }) {
      result.value = std::clamp<i64>(result.value, Limits::min(), Limits::max());
      return result;
    } else {
      return std::clamp<i64>(result, Limits::min(), Limits::max());
    }
  };
  LaneOperation operation = lanewise<Result, Sources...>(wrapping);
  operation.run_saturating = lanewise<Result, Sources...>(saturating).run;
  return operation;
}

}  // namespace wk::sim
