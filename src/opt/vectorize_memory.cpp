#include "opt/vectorize_memory.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <vector>

#include "analysis/alias.h"
#include "opt/access_rules.h"
#include "opt/merge_accesses.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr size_t kFamilyWindow = 128;    // The latest families that an address is compared with.
constexpr uint32_t kAliasWindow = 256;   // The accesses that one may move past.
constexpr size_t kNeighbourWindow = 96;  // The accesses that are tried for one merge.
constexpr int64_t kMaxDistance = int64_t{1} << 60;

struct Access {
  Value instruction;  // None once it is merged into another.
  analysis::Origin origin;
  uint32_t family;
  int64_t offset;  // From the family's first address.
  int64_t end;
  uint8_t element_bits;  // 0 if its type cannot be merged.
  bool is_load;
  bool follows_no_store;  // No earlier store can have written what it reads.
};

// Positions in the stretch, from first to last, at which an access could stand.
struct Reach {
  uint32_t first;
  uint32_t last;

  Reach operator&(Reach other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
  bool is_empty() const { return first > last; }
};

struct Candidate {
  uint32_t position;
  Reach reach;
};

uint8_t mergeable_element_bits(const ir::Layout& layout, ir::Type type) {
  if (type.is_aggregate()) return 0;
  if (type.is_pointer() && (type.is_vector() || !layout.is_integral(type.address_space())))
    return 0;
  const unsigned bits = layout.scalar_bits(type);
  return bits <= 128 && std::has_single_bit(bits) && bits * type.lanes() % 8 == 0 ? bits : 0;
}

bool must_stay_in_order(const Access& earlier, const Access& later) {
  if (!earlier.instruction || !later.instruction || later.follows_no_store) return false;
  if (earlier.family == later.family)
    return earlier.offset < later.end && later.offset < earlier.end;
  return analysis::may_alias(earlier.origin, later.origin);
}

class Vectorizer {
 public:
  Vectorizer(const ir::Module& module, ir::Function& function, const Target& target)
      : module_(module),
        function_(function),
        body_(function.body),
        target_(target),
        addresses_(module.layout, body_) {}

  void run() {
    for (ir::BlockId block{0}; block.id < body_.block_count(); ++block.id) {
      for (const Value v : body_.instructions(block)) {
        const Op op = body_.op(v);
        if ((op == Op::load || op == Op::store) && body_.access(v).is_simple()) {
          stretch_.push_back(v);
        } else if (!stretch_.empty() && body_.has_effects(v)) {
          if (stretch_.size() > 1) vectorize_stretch();
          stretch_.clear();
        }
      }
    }
    if (has_replaced_loads_) body_.resolve_replacements();
  }

 private:
  struct Family {
    analysis::Address address;
    AddressSpace space;
    analysis::Origin origin;
  };

  void vectorize_stretch() {
    accesses_.clear();
    families_.clear();
    stores_.clear();
    for (const Value v : stretch_) add_access(v);
    if (families_.size() == accesses_.size()) return;

    const auto kind = [this](const Candidate& candidate) {
      const Access& access = accesses_[candidate.position];
      // The loads move first, so that each store sees where they have gone.
      return std::tuple(!access.is_load, access.family, access.element_bits);
    };
    candidates_.clear();
    for (uint32_t i = 0; i < accesses_.size(); ++i) {
      if (accesses_[i].element_bits != 0) candidates_.push_back({i});
    }
    std::ranges::sort(candidates_, {}, [&](const Candidate& candidate) {
      return std::tuple(kind(candidate), accesses_[candidate.position].offset, candidate.position);
    });
    for (auto first = candidates_.begin(); first != candidates_.end();) {
      const auto end = std::find_if(first, candidates_.end(),
                                    [&](const Candidate& c) { return kind(c) != kind(*first); });
      if (end - first > 1) merge_alike({first, end});
      first = end;
    }
  }

  void add_access(Value v) {
    const Value pointer = body_.operand(v, 0);
    const auto [family, offset] =
        find_family(addresses_.of(pointer), body_.type(pointer).address_space());
    const ir::Type type = accessed_type(body_, v);
    const bool is_load = body_.op(v) == Op::load;
    if (!is_load) stores_.push_back(accesses_.size());
    accesses_.push_back({v, families_[family].origin, family, offset,
                         offset + static_cast<int64_t>(module_.layout.store_size(type)),
                         mergeable_element_bits(module_.layout, type), is_load,
                         is_load && body_.access(v).flags.has_any(
                                        {ir::AccessFlag::invariant, ir::AccessFlag::no_clobber})});
  }

  // With the address's offset in it.
  std::pair<uint32_t, int64_t> find_family(const analysis::Address& address, AddressSpace space) {
    const size_t oldest = families_.size() - std::min(families_.size(), kFamilyWindow);
    for (size_t i = families_.size(); i-- > oldest;) {
      if (families_[i].address.shape != address.shape || families_[i].space != space) continue;
      const std::optional<int64_t> distance = addresses_.distance(families_[i].address, address);
      if (distance && *distance > -kMaxDistance && *distance < kMaxDistance) return {i, *distance};
    }
    families_.push_back(
        {address, space, analysis::origin_of(module_, function_, addresses_, address, space)});
    return {families_.size() - 1, 0};
  }

  // The candidates are all loads or all stores, of one family and element size, sorted by offset.
  void merge_alike(std::span<Candidate> candidates) {
    const auto [first, last] = std::ranges::minmax(candidates, {}, &Candidate::position);
    for (Candidate& candidate : candidates) {
      candidate.reach = accesses_[candidate.position].is_load
                            ? reach_of_load(candidate.position, first.position)
                            : reach_of_store(candidate.position, last.position);
    }
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (candidates[i].reach.is_empty()) continue;
      gather_run(candidates.subspan(i, std::min(kNeighbourWindow, candidates.size() - i)));
      merge_run();
    }
  }

  Reach reach_of_load(uint32_t position, uint32_t limit) const {
    const size_t earlier = std::ranges::lower_bound(stores_, position) - stores_.begin();
    for (size_t i = earlier; i > 0 && stores_[i - 1] > limit; --i) {
      const uint32_t store = stores_[i - 1];
      if (earlier - i == kAliasWindow ||
          must_stay_in_order(accesses_[store], accesses_[position])) {
        return {store + 1, position};
      }
    }
    return {limit, position};
  }

  // Empty if the store turns out to be overwritten, and has been removed.
  Reach reach_of_store(uint32_t position, uint32_t limit) {
    Access& store = accesses_[position];
    limit = std::min(limit, position + kAliasWindow);
    for (uint32_t next = position + 1; next <= limit; ++next) {
      const Access& later = accesses_[next];
      if (!must_stay_in_order(store, later)) continue;
      if (later.is_load || later.family != store.family || later.offset > store.offset ||
          later.end < store.end) {
        return {position, next - 1};
      }
      body_.remove(std::exchange(store.instruction, {}));
      return kNowhere;
    }
    return {position, limit};
  }

  // The first candidate, and those that continue it without a gap and can all meet.
  void gather_run(std::span<Candidate> candidates) {
    const Access& head = accesses_[candidates[0].position];
    const int64_t limit = head.offset + max_access_bytes(families_[head.family].space, head.is_load,
                                                         head.element_bits);
    run_.assign(1, candidates.data());
    Reach reach = candidates[0].reach;
    int64_t end = head.end;
    for (Candidate& candidate : candidates.subspan(1)) {
      const Access& access = accesses_[candidate.position];
      if (access.offset > end || end > limit) break;
      const bool lines_up = access.is_load
                                ? 8 * (access.offset - head.offset) % head.element_bits == 0
                                : access.offset == end;
      if (!lines_up || access.end > limit || (reach & candidate.reach).is_empty()) continue;
      run_.push_back(&candidate);
      reach = reach & candidate.reach;
      end = std::max(end, access.end);
    }
  }

  // Merges as much of the run as its alignment allows.
  void merge_run() {
    if (run_.size() < 2) return;
    const Access head = accesses_[run_[0]->position];
    const unsigned align_log2 = run_alignment();
    size_t count = 0;
    uint32_t bytes = 0;
    uint32_t covered = 0;
    pieces_.clear();
    for (const Candidate* candidate : run_) {
      const Access& access = accesses_[candidate->position];
      pieces_.push_back({access.instruction, static_cast<uint32_t>(access.offset - head.offset)});
      covered = std::max<uint32_t>(covered, access.end - head.offset);
      if (!is_aligned_enough(target_, families_[head.family].space, covered,
                             uint64_t{1} << align_log2))
        continue;
      count = pieces_.size();
      bytes = covered;
    }
    if (count < 2) return;

    run_.resize(count);
    const auto [earliest, latest] = std::ranges::minmax_element(run_, {}, &Candidate::position);
    const auto anchor = head.is_load ? earliest : latest;
    const Merge merge{std::span(pieces_).first(count), pieces_[anchor - run_.begin()], bytes,
                      align_log2};
    Access merged = head;
    merged.instruction = merge_accesses(module_.layout, body_, merge);
    merged.end = head.offset + bytes;
    for (Candidate* candidate : run_) {
      merged.follows_no_store &= accesses_[candidate->position].follows_no_store;
      accesses_[candidate->position].instruction = {};
      candidate->reach = kNowhere;
    }
    accesses_[(*anchor)->position] = merged;
    has_replaced_loads_ |= head.is_load;
  }

  // Each access's alignment says something about the first one's.
  unsigned run_alignment() {
    const Access& head = accesses_[run_[0]->position];
    unsigned align_log2 = 0;
    for (const Candidate* candidate : run_) {
      const Access& access = accesses_[candidate->position];
      const uint64_t implied =
          body_.access(access.instruction).alignment() | (access.offset - head.offset);
      align_log2 = std::max<unsigned>(align_log2, std::countr_zero(implied));
    }
    return std::max(align_log2, align_in_frame(body_.operand(head.instruction, 0)));
  }

  // We place allocas, so each can start on a dword. Gives the pointer's alignment from that.
  unsigned align_in_frame(Value pointer) {
    constexpr unsigned kDwordLog2 = 2;
    const analysis::Address address = addresses_.of(pointer);
    if (!address.base || body_.op(address.base) != Op::alloca) return 0;
    ir::Allocation allocation = body_.allocation(address.base);
    if (allocation.align_log2 < kDwordLog2) allocation.align_log2 = kDwordLog2;
    body_.set_imm(address.base, std::bit_cast<uint64_t>(allocation));
    uint64_t steps = uint64_t{1} << allocation.align_log2 | address.offset;
    for (const analysis::IndexTerm& term : address.terms) steps |= term.scale;
    return std::countr_zero(steps);
  }

  static constexpr Reach kNowhere{1, 0};

  const ir::Module& module_;
  const ir::Function& function_;
  ir::Body& body_;
  const Target& target_;
  analysis::Addresses addresses_;
  bool has_replaced_loads_ = false;

  std::vector<Value> stretch_;
  std::vector<Access> accesses_;  // In program order; a merged one stands where it now is.
  std::vector<uint32_t> stores_;  // Their positions.
  std::vector<Family> families_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate*> run_;
  std::vector<Piece> pieces_;
};

}  // namespace

void vectorize_memory(const ir::Module& module, ir::Function& function, const Target& target) {
  Vectorizer(module, function, target).run();
}

}  // namespace wk::opt
