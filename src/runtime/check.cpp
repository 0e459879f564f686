#include "runtime/check.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "runtime/host_threads.h"
#include "support/error.h"

namespace wk::runtime {
namespace {

using Bytes = std::span<const uint8_t>;

// Fused operations, math functions and the order of a sum all change the last digits. A float may
// differ by a share of the largest in its array. A residual is what is left of larger numbers, so
// it may also differ by some rounding errors of the largest that the loop uses.
template <class Float>
constexpr double kOwnShare = sizeof(Float) == 4 ? 1e-3 : 1e-9;
constexpr double kRoundingErrors = 64;

template <class T>
T value_at(Bytes bytes, size_t offset) {
  T value{};
  const size_t start = offset / sizeof(T) * sizeof(T);
  if (start + sizeof(T) <= bytes.size()) std::memcpy(&value, &bytes[start], sizeof(T));
  return value;
}

template <class Float>
double largest_in(Bytes bytes) {
  double largest = 0;
  for (size_t at = 0; at < bytes.size(); at += sizeof(Float)) {
    const Float value = value_at<Float>(bytes, at);
    if (std::isfinite(value)) largest = std::max<double>(largest, std::abs(value));
  }
  return largest;
}

template <class Float>
class Tolerance {
 public:
  Tolerance(Bytes got, Bytes wanted, bool applies, double scale)
      : got_(got),
        wanted_(wanted),
        applies_(applies),
        limit_(std::max(kOwnShare<Float> * largest_in<Float>(wanted),
                        kRoundingErrors * std::numeric_limits<Float>::epsilon() * scale)) {}

  // A small integer, read as a float, is subnormal.
  bool covers(size_t offset) const {
    const Float got = value_at<Float>(got_, offset);
    const Float wanted = value_at<Float>(wanted_, offset);
    if (!applies_ ||
        (std::fpclassify(got) == FP_SUBNORMAL && std::fpclassify(wanted) == FP_SUBNORMAL))
      return false;
    return (std::isnan(got) && std::isnan(wanted)) || got == wanted ||
           std::abs(double{got} - wanted) <= limit_;
  }

 private:
  Bytes got_;
  Bytes wanted_;
  bool applies_;
  double limit_;
};

std::optional<size_t> first_difference(Bytes got, Bytes wanted, uint8_t floats, double scale) {
  if (std::ranges::equal(got, wanted)) return std::nullopt;
  const Tolerance<float> singles(got, wanted, (floats & launch::kSingles) != 0, scale);
  const Tolerance<double> doubles(got, wanted, (floats & launch::kDoubles) != 0, scale);
  for (size_t at = 0; at < got.size(); ++at) {
    if (got[at] != wanted[at] && !singles.covers(at) && !doubles.covers(at)) return at;
  }
  return std::nullopt;
}

std::string shown(Bytes bytes, size_t offset, uint8_t floats) {
  if ((floats & launch::kDoubles) != 0) return fmt::format("{}", value_at<double>(bytes, offset));
  if (floats != launch::kNoFloats) return fmt::format("{}", value_at<float>(bytes, offset));
  return fmt::format("{}", bytes.size() < 4 ? bytes[offset] : value_at<int32_t>(bytes, offset));
}

void require_equal(std::string_view name, Bytes got, Bytes wanted, uint8_t floats, double scale) {
  const std::optional<size_t> at = first_difference(got, wanted, floats, scale);
  if (!at) return;
  fail({}, "this loop leaves {} in {} at byte {}, but leaves {} when it runs in order",
       shown(got, *at, floats), name, *at, shown(wanted, *at, floats));
}

}  // namespace

Check::Check(const launch::Kernel& kernel, const Binding& binding, Memory& memory)
    : kernel_(kernel), binding_(binding), memory_(memory) {
  memory.acquire_all();
  binding.for_each_mapped([&](const launch::Region& region, const Binding::Instance& instance) {
    const std::span<uint8_t> bytes = instance.range.bytes();
    if (region.floats == launch::kSingles) scale_ = std::max(scale_, largest_in<float>(bytes));
    if (region.floats == launch::kDoubles) scale_ = std::max(scale_, largest_in<double>(bytes));
    if (region.is_written) saved_.push_back({&region, instance, {bytes.begin(), bytes.end()}});
  });
}

void Check::compare(void* block, int64_t iterations) {
  memory_.acquire_all();
  // Regions may overlap, so all are read before any is written.
  const auto exchange = [&] {
    std::vector<std::vector<uint8_t>> now;
    now.reserve(saved_.size());
    for (const Saved& saved : saved_)
      now.emplace_back(saved.instance.range.bytes().begin(), saved.instance.range.bytes().end());
    for (size_t i = 0; i < saved_.size(); ++i) {
      std::ranges::copy(saved_[i].bytes, saved_[i].instance.range.bytes().begin());
      saved_[i].bytes = std::move(now[i]);
    }
  };
  const std::span totals(static_cast<uint8_t*>(block) + kernel_.result_bytes, kernel_.result_bytes);
  const std::vector<uint8_t> launched(totals.begin(), totals.end());
  exchange();
  std::vector<uint8_t> results(totals.size());
  kernel_.run(block, results.data(), 0, iterations);
  merge_results(kernel_, block, results.data(), 1);
  exchange();

  for (const launch::Result& result : binding_.plan().results) {
    require_equal(result.name, std::span(launched).subspan(result.offset, result.bytes),
                  totals.subspan(result.offset, result.bytes), result.floats, scale_);
  }
  for (const Saved& saved : saved_)
    require_equal(saved.region->name, saved.instance.range.bytes(), saved.bytes,
                  saved.region->floats, scale_);
  std::ranges::copy(launched, totals.begin());
}

}  // namespace wk::runtime
