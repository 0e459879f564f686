#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <numeric>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "support/threads.h"

namespace wk {
namespace {

// Starting a thread costs about as much as compiling a third of this.
constexpr uint64_t kSizePerHelper = 1000;
// Waking a core takes as long as the gap between two stages.
constexpr std::chrono::microseconds kTimeAwake{500};

thread_local Team::Crew* current_crew = nullptr;

}  // namespace

class Team::Crew {
 public:
  Crew(unsigned size, std::function<void()> prepare_thread)
      : size_(size), prepare_thread_(std::move(prepare_thread)) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    is_dismissed_ = true;
    announce();
  }

  unsigned size() const { return size_; }

  // Whether there is anyone to share with.
  bool hire_for(std::span<const uint32_t> sizes) {
    if (size_ == 1 || sizes.size() < 2) return false;
    const uint64_t spare =
        std::accumulate(sizes.begin(), sizes.end(), uint64_t{0}) - std::ranges::max(sizes);
    const auto wanted = std::min<uint64_t>({size_ - 1, sizes.size() - 1, spare / kSizePerHelper});
    try {
      while (helpers_.size() < wanted)
        helpers_.push_back(start_helper([this, member = helpers_.size() + 1] { help(member); }));
    } catch (const std::system_error&) {
      return !helpers_.empty();  // Fewer threads give the same result.
    }
    return !helpers_.empty();
  }

  void share(std::span<const uint32_t> sizes, const Piece& work) {
    work_ = &work;
    first_failed_ = sizes.size();
    // Pieces are taken from the back. The small ones come last, to fill the gaps.
    order_.resize(sizes.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](uint32_t index) { return std::pair(sizes[index], ~index); });
    unfinished_ = sizes.size();
    untaken_ = sizes.size();
    announce();
    take_pieces(0);
    for (uint32_t left = unfinished_; left != 0;)
      left = await_change(unfinished_, left, kTimeAwake);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void announce() {
    ++announcements_;
    announcements_.notify_all();
  }

  void help(unsigned member) {
    if (prepare_thread_) prepare_thread_();
    for (uint32_t seen = announcements_; !is_dismissed_;
         seen = await_change(announcements_, seen, kTimeAwake))
      take_pieces(member);
  }

  // The stage cannot end while a piece is out, so whoever has taken one may read the rest.
  void take_pieces(unsigned member) {
    for (uint32_t left = untaken_; left != 0;) {
      if (!untaken_.compare_exchange_weak(left, left - 1)) continue;
      const uint32_t index = order_[left - 1];
      try {
        if (index < first_failed_) (*work_)(index, member);
      } catch (...) {
        const std::lock_guard lock(failure_turn_);
        if (index < first_failed_) {
          first_failed_ = index;
          failure_ = std::current_exception();
        }
      }
      if (--unfinished_ == 0) unfinished_.notify_one();
      left = untaken_;
    }
  }

  unsigned size_;
  std::function<void()> prepare_thread_;
  const Piece* work_ = nullptr;
  std::vector<uint32_t> order_;
  std::mutex failure_turn_;
  std::exception_ptr failure_;
  std::atomic<uint32_t> first_failed_ = 0;
  std::atomic<uint32_t> untaken_ = 0;
  std::atomic<uint32_t> unfinished_ = 0;
  std::atomic<uint32_t> announcements_ = 0;
  std::atomic<bool> is_dismissed_ = false;
  std::vector<std::jthread> helpers_;  // Last, so that they end first.
};

Team::Team(unsigned size, std::function<void()> prepare_thread)
    : crew_(std::make_unique<Crew>(std::max(size, 1U), std::move(prepare_thread))),
      outer_(std::exchange(current_crew, crew_.get())) {}

Team::~Team() { current_crew = outer_; }

unsigned team_size() { return current_crew != nullptr ? current_crew->size() : 1; }

void share_work(std::span<const uint32_t> sizes, const Piece& work) {
  if (Team::Crew* crew = current_crew; crew != nullptr && crew->hire_for(sizes)) {
    const Team alone(1);  // A piece that shares out work of its own does it all.
    return crew->share(sizes, work);
  }
  for (size_t i = 0; i < sizes.size(); ++i) work(i, 0);
}

}  // namespace wk
