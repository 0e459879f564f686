#include "offload/regions.h"

#include <algorithm>
#include <numeric>

#include "ir/cfg.h"
#include "offload/block.h"

namespace wk::offload {
namespace {

using fir::Shape;
using launch::Region;

constexpr unsigned kMaxDepth = 8;
constexpr int kMaxTerms = 8;
// A region with more loads than this at fixed offsets is better read on the device.
constexpr size_t kMaxValues = 128;

// An address is at `offset` plus a multiple of `stride`, in one of `regions`.
struct Origin {
  boost::container::small_vector<uint32_t, 1> regions;
  int64_t offset = 0;
  uint64_t stride = 0;
  bool may_be_private = false;
  bool may_be_unknown = false;

  bool operator==(const Origin&) const = default;
  bool is_fixed() const { return regions.size() == 1 && stride == 0 && !may_be_private; }
};

class Finder {
 public:
  Finder(const ir::Module& module, const ir::Body& kernel, const KnownVariables& variables)
      : module_(module),
        body_(kernel),
        cfg_(kernel),
        variables_(variables),
        origins_(kernel.value_count()) {}

  Regions find(const Unit& unit, const UnitLoop& loop) && {
    const uint64_t bytes = unit.shapes[loop.block_shape].bytes;
    regions().push_back({{.bytes = bytes, .is_transient = true}, &unit, loop.block_shape});
    origins_[Value{0}] = {{0}};
    result_.addresses.push_back({Value{0}, 0});
    add_variables();
    while (sweep()) continue;
    for_each_instruction([&](Value v) { add_uses(v); });
    choose_values();
    for (RegionUse& use : regions()) {
      if (use.region.is_mapped && !use.is_sized)
        fail({}, "the size of {} is not known", use.region.name);
    }
    return std::move(result_);
  }

 private:
  std::vector<RegionUse>& regions() { return result_.regions; }
  const Shape& shape_of(uint32_t region) {
    return regions()[region].unit->shapes[regions()[region].shape];
  }

  template <class Visit>
  void for_each_instruction(Visit visit) const {
    for (const BlockId block : cfg_.order()) {
      for (const Value v : body_.instructions(block)) visit(v);
    }
  }

  // Constant expressions come after their operands.
  void add_variables() {
    for (Value v{0}; v.id < body_.value_count(); ++v.id) {
      if (!body_.is_constant(v) || !body_.type(v).is_pointer()) continue;
      if (body_.op(v) != Op::global_address) {
        origins_[v] = origin_of(v);
        continue;
      }
      const std::string& name = module_.globals[body_.global(v)].name;
      const auto found = variables_.find(name);
      origins_[v].may_be_private = found == variables_.end();
      if (found == variables_.end()) continue;
      const auto& [variable, unit] = found->second;
      origins_[v].regions = {static_cast<uint32_t>(regions().size())};
      result_.addresses.push_back({v, origins_[v].regions[0]});
      regions().push_back({{.kind = Region::Kind::variable,
                            .variable = name,
                            .name = "a module variable",
                            .bytes = variable->bytes,
                            .is_transient = variable->is_plain},
                           unit,
                           variable->shape});
    }
  }

  bool sweep() {
    bool changed = false;
    for_each_instruction([&](Value v) {
      if (!body_.type(v).is_pointer()) return;
      Origin origin = origin_of(v);
      merge(origin, origins_[v]);
      changed |= std::exchange(origins_[v], origin) != origin;
    });
    return changed;
  }

  static void merge(Origin& into, const Origin& from) {
    into.may_be_private |= from.may_be_private;
    into.may_be_unknown |= from.may_be_unknown;
    if (from.regions.empty()) return;
    if (!into.regions.empty()) {
      into.stride =
          std::gcd(std::gcd(into.stride, from.stride), std::abs(into.offset - from.offset));
    } else {
      into.stride = from.stride;
    }
    into.offset = from.offset;
    into.regions.insert(into.regions.end(), from.regions.begin(), from.regions.end());
    std::ranges::sort(into.regions);
    into.regions.erase(std::ranges::unique(into.regions).begin(), into.regions.end());
  }

  Origin origin_of(Value v) {
    const std::span<const Value> operands = body_.operands(v);
    Origin origin;
    switch (body_.op(v)) {
      case Op::constant:
      case Op::zero:
      case Op::undef: return origin;
      case Op::freeze:
      case Op::addrspacecast: return origins_[operands[0]];
      case Op::ptr_add: return moved(origins_[operands[0]], operands[1], body_.imm(v));
      case Op::load: return loaded(v);
      case Op::inttoptr:
        if (body_.op(operands[0]) == Op::ptrtoint) return origins_[body_.operand(operands[0], 0)];
        return body_.op(operands[0]) == Op::load ? loaded(operands[0])
                                                 : Origin{.may_be_unknown = true};
      case Op::select:
      case Op::phi:
        for (const Value operand : operands) merge(origin, origins_[operand]);
        return origin;
      case Op::call: return {.may_be_private = true};  // A temporary.
      default:
        origin.may_be_unknown = body_.type(v).address_space() == AddressSpace::flat;
        origin.may_be_private = true;
        return origin;
    }
  }

  Origin moved(Origin origin, Value index, uint64_t scale) {
    if (origin.regions.empty()) return origin;
    if (body_.op(index) == Op::constant) {
      origin.offset += sign_extend(body_.imm(index), body_.type(index).width()) * scale;
      return origin;
    }
    // Bytes come from a descriptor's strides, which are whole elements unless they are constants.
    const uint64_t element = std::max<uint64_t>(shape_of(origin.regions[0]).bytes, 1);
    origin.stride =
        std::gcd(origin.stride, scale != 1 ? scale : divisor_of(index, element, kMaxTerms));
    return origin;
  }

  uint64_t divisor_of(Value bytes, uint64_t otherwise, int depth) const {
    const std::span<const Value> operands = body_.operands(bytes);
    const Op op = body_.op(bytes);
    if (op == Op::constant) return std::abs(static_cast<int64_t>(body_.imm(bytes)));
    if ((op == Op::add || op == Op::sub) && depth > 0) {
      return std::gcd(divisor_of(operands[0], otherwise, depth - 1),
                      divisor_of(operands[1], otherwise, depth - 1));
    }
    if ((op == Op::mul || op == Op::shl) && body_.op(operands[1]) == Op::constant) {
      return op == Op::shl ? uint64_t{1} << body_.imm(operands[1]) % 64
                           : divisor_of(operands[1], otherwise, 0);
    }
    return otherwise;
  }

  // The links of the region's shape that an access of `bytes` may touch.
  std::vector<const Shape::Link*> links_at(uint32_t region, const Origin& address, uint64_t bytes) {
    const Shape& shape = shape_of(region);
    std::vector<const Shape::Link*> links;
    const auto period = static_cast<int64_t>(std::gcd(address.stride, shape.bytes));
    for (const Shape::Link& link : shape.links) {
      const int64_t distance = (static_cast<int64_t>(link.offset) - address.offset) % period;
      if (static_cast<uint64_t>((distance + period) % period) < bytes) links.push_back(&link);
    }
    return links;
  }

  Origin loaded(Value load) {
    const Origin address = origins_[body_.operand(load, 0)];
    Origin origin{.may_be_unknown = address.may_be_unknown || address.may_be_private};
    for (const uint32_t parent : address.regions) {
      const std::vector<const Shape::Link*> links = links_at(parent, address, 1);
      const auto is_alike = [&](const Shape::Link* link) {
        return link->kind == links[0]->kind && link->target == links[0]->target;
      };
      if (links.empty() || !std::ranges::all_of(links, is_alike) || depth_of(parent) == kMaxDepth) {
        origin.may_be_unknown = true;
        continue;
      }
      merge(origin, {{child_of(parent, address, links)}});
    }
    pointer_loads_[load.id] = origin;
    return origin;
  }

  unsigned depth_of(uint32_t region) {
    unsigned depth = 0;
    for (; region != Region::kNoParent; region = regions()[region].region.parent) ++depth;
    return depth;
  }

  uint32_t child_of(uint32_t parent, const Origin& address,
                    const std::vector<const Shape::Link*>& links) {
    const Shape::Link& link = *links[0];
    const RegionUse& above = regions()[parent];
    Region region{.kind = link.kind == Shape::Kind::descriptor ? Region::Kind::descriptor
                          : link.kind == Shape::Kind::sized    ? Region::Kind::sized
                                                               : Region::Kind::reference,
                  .name = link.name.empty() ? above.region.name : link.name,
                  .parent = parent,
                  .offsets = {static_cast<uint64_t>(address.offset)},
                  .bytes = link.target_bytes,
                  .is_repeated = above.region.is_repeated || !address.is_fixed(),
                  .is_transient = link.is_plain};
    if (region.is_repeated) {
      region.offsets.clear();
      for (const Shape::Link* each : links) region.offsets.push_back(each->offset);
    }
    const auto [entry, is_new] =
        children_.try_emplace({parent, region.is_repeated, region.offsets}, regions().size());
    if (is_new) {
      regions().push_back({region, above.unit, link.target, false,
                           link.kind != Shape::Kind::reference || link.target_bytes != 0});
    }
    return entry->second;
  }

  void need(uint32_t region) {
    for (; region != Region::kNoParent; region = regions()[region].region.parent) {
      regions()[region].is_needed = true;
      regions()[region].region.element_bytes = shape_of(region).bytes;
    }
  }

  void add_uses(Value v) {
    const std::span<const Value> operands = body_.operands(v);
    const Op op = body_.op(v);
    if (op == Op::load) {
      const Origin& address = followed(operands[0]);
      for (const uint32_t region : address.regions) {
        need(region);
        module_.layout.for_each_leaf(body_.type(v), 0, [&](ir::Type leaf, uint64_t) {
          regions()[region].region.floats |= floats_in(leaf);
        });
      }
      if (!address.regions.empty()) loads_.push_back(v);
    } else if (op == Op::store || op == Op::atomicrmw || op == Op::cmpxchg) {
      const ir::Type type = body_.type(operands[1]);
      add_write(operands[0], module_.layout.store_size(type), type);
    } else if (op == Op::memcpy || op == Op::memmove || op == Op::memset) {
      add_write(operands[0], body_.op(operands[2]) == Op::constant ? body_.imm(operands[2]) : 1,
                {});
      if (op != Op::memset) map(operands[1]);
    }
  }

  const Origin& followed(Value pointer) const {
    if (origins_[pointer].may_be_unknown)
      fail({}, "it uses a pointer whose target cannot be known before the loop starts");
    return origins_[pointer];
  }

  void map(Value pointer) {
    for (const uint32_t region : followed(pointer).regions) {
      need(region);
      regions()[region].region.is_mapped = true;
    }
  }

  // Both copies of a record hold the host's addresses.
  void add_write(Value pointer, uint64_t bytes, ir::Type type) {
    map(pointer);
    const Origin& address = origins_[pointer];
    for (const uint32_t region : address.regions) {
      RegionUse& use = regions()[region];
      use.region.is_written = true;
      const bool is_exact =
          shape_of(region).bytes != 0 && address.stride % shape_of(region).bytes == 0;
      bool moves_address = is_exact && !links_at(region, address, bytes).empty();
      if (type.is_void()) use.region.floats = launch::kSingles | launch::kDoubles;
      module_.layout.for_each_leaf(type, 0, [&](ir::Type leaf, uint64_t) {
        use.region.floats |= floats_in(leaf);
        moves_address |= leaf.is_pointer();
      });
      if (moves_address) fail({}, "it allocates or associates a pointer in {}", use.region.name);
    }
  }

  // The data of a pointer or an allocatable may have another name that the kernel writes it by.
  bool is_steady(uint32_t region) {
    const Region& found = regions()[region].region;
    if (found.is_repeated || found.is_written) return false;
    if (found.is_transient) return true;
    return !found.is_mapped &&
           (found.kind != Region::Kind::descriptor || shape_of(region).has_addresses);
  }

  void choose_values() {
    std::vector<Value> fixed;
    std::map<uint32_t, size_t> counts;
    for (const Value load : loads_) {
      const Origin& address = origins_[body_.operand(load, 0)];
      const auto child = pointer_loads_.find(load.id);
      const bool is_link = child != pointer_loads_.end() &&
                           std::ranges::any_of(child->second.regions, [&](uint32_t region) {
                             return regions()[region].is_needed;
                           });
      if (is_link) {
        if (child->second.may_be_unknown) followed(load);
        const uint32_t region = child->second.regions.back();
        const bool is_repeated = std::ranges::any_of(child->second.regions, [&](uint32_t each) {
          return regions()[each].region.is_repeated;
        });
        result_.addresses.push_back({load, region, 0, is_repeated});
        if (is_repeated) map(body_.operand(load, 0));
      } else if (address.is_fixed() && body_.access(load).is_simple() &&
                 (counts[address.regions[0]]++ < kMaxValues ||
                  regions()[address.regions[0]].region.is_transient)) {
        fixed.push_back(load);
      } else {
        map(body_.operand(load, 0));
      }
    }
    for (const Value load : fixed) {
      const Origin& address = origins_[body_.operand(load, 0)];
      if (is_steady(address.regions[0])) {
        result_.values.push_back({load, address.regions[0], static_cast<uint64_t>(address.offset)});
      } else {
        map(body_.operand(load, 0));
      }
    }
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Cfg cfg_;
  const KnownVariables& variables_;
  Table<Value, Origin> origins_;
  std::map<uint32_t, Origin> pointer_loads_;
  std::map<std::tuple<uint32_t, bool, std::vector<uint64_t>>, uint32_t> children_;
  std::vector<Value> loads_;
  Regions result_;
};

}  // namespace

Regions find_regions(const ir::Module& module, const ir::Body& kernel, const Unit& unit,
                     const UnitLoop& loop, const KnownVariables& variables) {
  return Finder(module, kernel, variables).find(unit, loop);
}

}  // namespace wk::offload
