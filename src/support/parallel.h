// Shares independent pieces of work among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace wk {

// `member` is 0 on the thread that asks, and below team_size() on any other.
using Piece = std::function<void(size_t index, unsigned member)>;

// While it lives, share_work() on its thread may use this many. The others start when there is
// first enough to do, and stay for the later stages, each of which is too short to pay for them.
class Team {
 public:
  explicit Team(unsigned size, std::function<void()> prepare_thread = {});
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  class Crew;

 private:
  std::unique_ptr<Crew> crew_;
  Crew* outer_;
};

unsigned team_size();

// Does one piece for each size, which is in IR instructions or a guess at them. The failure that
// comes out is that of the lowest index, however the threads run.
void share_work(std::span<const uint32_t> sizes, const Piece& work);

template <class Items, class Size>
std::vector<uint32_t> sizes_of(const Items& items, const Size& size) {
  std::vector<uint32_t> sizes;
  sizes.reserve(items.size());
  for (const auto& item : items) sizes.push_back(std::invoke(size, item));
  return sizes;
}

// Each thread that takes part makes a tool of its own. A failure may leave it in any state.
template <class Make, class Work>
void share_work_with(std::span<const uint32_t> sizes, const Make& make, const Work& work) {
  std::vector<decltype(make())> tools(team_size());
  share_work(sizes, [&](size_t index, unsigned member) {
    auto tool = tools[member] ? std::move(tools[member]) : make();
    work(*tool, index);
    tools[member] = std::move(tool);
  });
}

}  // namespace wk
