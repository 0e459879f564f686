#include <algorithm>

#include "fir/verify/rules.h"

namespace wk::fir {
namespace {

class MemoryRules : public Rules {
 public:
  using Rules::Rules;

  void check() const {
    switch (code_of(op_)) {
      case Code::alloca:
      case Code::allocmem: return allocation();
      case Code::load: return need(inner(input()) == output(), "gives the type that it points to");
      case Code::store:
        return need(input() == inner(input(1)), "stores a value of the type that it points to");
      case Code::copy:
        need(is(inner(input()), {kind::array, kind::character, kind::record}) &&
                 has_static_size(inner(input())),
             "copies an array, a string or a record of a constant size");
        return need(inner(input()) == inner(input(1)), "copies between equal types");
      case Code::char_convert: return char_convert();
      case Code::volatile_cast:
        return need(differ_only_in_volatility(input(), output()), "changes nothing but volatility");
      case Code::declare: return declare();
      case Code::save_result: return save_result();
      case Code::embox: return embox();
      case Code::embox_2020: return embox_2020();
      case Code::rebox: return rebox();
      case Code::rebox_assumed_rank:
        bounds_modifier(op_);
        need(is(element_of(input()), {kind::record, kind::none}) || have_compatible_elements(),
             "cannot change an intrinsic type");
        [[fallthrough]];
      case Code::box_rank: return need(holds_box(input()), "needs a box or the address of one");
      case Code::box_offset: return box_offset();
      case Code::pack_array: return pack_array();
      case Code::unpack_array: return unpack_array();
      case Code::emboxchar:
        return need(is(inner(input()), kind::character) ||
                        (version == Version::current && is(element_of(input()), kind::character)),
                    "needs the address of a character");
      case Code::emboxproc:
      case Code::emboxproc_2020: return host(op_.operand(code_of(op_) == Code::emboxproc ? 1 : 0));
      case Code::unpair: return host(is(input(), kind::boxproc) ? op_.results[1] : Value{});
      case Code::type_desc:
        return need(is(type_attribute(op_, "in_type"), kIntrinsics | kind::record),
                    "describes an intrinsic type or a record");
      default: return;
    }
  }

 private:
  bool holds_box(Type type) const { return is(type, kBoxes) || is(inner(type), kBoxes); }
  size_t max_parameters(Type element) const {
    return is(element, kind::character) ? 1 : len_count(element);
  }

  bool differ_only_in_volatility(Type left, Type right) const {
    while (kind_of(left) == kind_of(right) && is(left, kAddresses | kBoxes)) {
      left = inner(left);
      right = inner(right);
    }
    return left == right;
  }

  void allocation() const {
    const Type type = type_attribute(op_, "in_type");
    need(inner(output()) == type, "gives a reference to the type that it allocates");
    need(!is(type, kind::ref), "cannot allocate a reference");
    const bool is_array = is(type, kind::array);
    need(!is_array || rank_of(type) != kAnyRank, "cannot allocate an array of unknown rank");
    need(!is_array ||
             std::ranges::count(text[type].numbers, mlir::kDynamic) <= std::ssize(op_.group(1)),
         "needs an operand for each '?' extent");
    const Type element = is_array ? inner(type) : type;
    const size_t given = op_.group(0).size();
    need(given == max_parameters(element) || (given == 0 && is(element, kind::character)) ||
             is(element, kBoxes),
         "needs an operand for each LEN parameter of its type");
  }

  void char_convert() const {
    const Type from = element_of(input());
    const Type to = element_of(input(2));
    need(is(from, kind::character) && is(to, kind::character), "converts between characters");
    need(text[from].numbers[0] != text[to].numbers[0], "converts between different kinds");
  }

  void declare() const {
    attribute(op_, "uniq_name");
    const Type element = element_of(input());
    const bool is_described = holds_box(input());
    const size_t given = op_.group(2).size();
    need(given <= max_parameters(element), "has more length parameters than its type");
    need(given == max_parameters(element) || is_described,
         "needs all length parameters of an entity that has no box");
    const Value bounds = op_.operand(1);
    const int64_t rank = rank_of(input());
    if (rank == 0) return;
    need(is_described || (bounds && is(bounds, kShapes)), "needs a shape for an array with no box");
    if (!bounds) return;
    need(!is_described || is(input(), kBoxes), "takes no shape for the address of a box");
    need(rank_of(type_of(bounds)) == rank, "has a shape of another rank than its entity");
  }

  void save_result() const {
    const Type type = input();
    need(type == inner(input(1)), "saves a value of the type that it points to");
    const int64_t shape_rank = op_.operand(2) ? rank_of(input(2)) : 0;
    const size_t given = op_.group(3).size();
    if (is(type, kBoxes)) {
      need(rank_of(type) != kAnyRank, "cannot save a box of unknown rank");
      return need(shape_rank == 0 && given == 0, "takes no shape or lengths with a box");
    }
    need(shape_rank == rank_of(type), "takes a shape of the value's rank");
    need(given == max_parameters(element_of(type)) ||
             (given == 0 && is(element_of(type), kind::character)),
         "takes the length parameters of the value's type");
  }

  void embox() const {
    need(is(inner(input()), kind::array) || !(op_.operand(1) || op_.operand(2)),
         "takes no shape or slice for a scalar");
    need(!op_.operand(4) || is_polymorphic(output()), "takes 'source_box' only for a class");
    need(op_.group(3).size() <= max_parameters(element_of(input())),
         "has more length parameters than its type");
  }

  void embox_2020() const {
    const size_t given = op_.group(1).size();
    need(given == 0 || given == len_count(element_of(input())),
         "takes LEN operands only for a record, one for each parameter");
    need(!op_.operand(2) || !has(op_, "accessMap"), "takes dims or a map, not both");
  }

  bool have_compatible_elements() const {
    const Type from = element_of(input());
    const Type to = element_of(output());
    if (from == to || is(to, kind::none)) return true;
    return is(from, kind::character) && is(to, kind::character) &&
           text[from].numbers[0] == text[to].numbers[0] &&
           !(has_static_size(from) && has_static_size(to));
  }

  void rebox() const {
    const int64_t from = rank_of(input());
    const int64_t to = rank_of(output());
    need(from != kAnyRank && to != kAnyRank, "needs boxes of known rank");
    const Value bounds = op_.operand(1);
    const Value slice = op_.operand(2);
    const bool reshapes = bounds && is(bounds, kShapes);
    need(!slice || !reshapes, "takes only a shift together with a slice");
    need(
        (!slice || rank_of(input(2)) == from) && (!bounds || reshapes || rank_of(input(1)) == from),
        "needs a slice or a shift of the box's rank");
    int64_t rank = reshapes ? rank_of(input(1)) : from;
    if (const OpInfo* section = slice ? maker(slice, Code::slice) : nullptr) {
      const std::span<const Value> triples = section->group(0);
      for (size_t i = 1; i < triples.size(); i += 3) {
        if (maker(triples[i], Code::undefined) != nullptr) --rank;
      }
    }
    need(to == rank || (slice && !text[slice].op), "gives another rank than its operands do");
    const Type element = element_of(input());
    need(is(element, kind::record) || have_compatible_elements() ||
             (is(element, kind::none) && is(element_of(output()), kind::record)) ||
             (slice && is(element, kComplexes | kind::character)),
         "cannot change an intrinsic type");
  }

  void box_offset() const {
    const Type box = inner(input());
    need(is(box, kBoxes | kind::boxchar), "needs the address of a box");
    need(wants_base(op_) || (is(box, kBoxes) && has_addendum(box)),
         "finds a derived type only in a box that has one");
  }

  void pack_array() const {
    need(rank_of(input()) != 0, "needs an array");
    need(op_.group(1).size() <= max_parameters(element_of(input())),
         "has more length parameters than its type");
    need(rank_of(input()) != 1 || !has(op_, "innermost"),
         "packs a vector 'whole', not 'innermost'");
    if (!has(op_, "constraints")) return;
    for (const mlir::NamedAttribute& limit : attribute(op_, "constraints").members) {
      const Type type = text[limit.value].type;
      need(type && is_unsigned(type), "takes limits of type ui64");
    }
  }

  void unpack_array() const {
    const OpInfo* pack = maker(op_.operand(0), Code::pack_array);
    need(pack == nullptr || has(*pack, "stack") == has(op_, "stack"),
         "must use the stack or the heap as its 'fir.pack_array' does");
  }

  void host(Value context) const {
    need(!context || is(inner(type_of(context)), kind::tuple), "has a tuple's address as the host");
  }
};

}  // namespace

void check_memory(const View& view, const OpInfo& op) { MemoryRules(view, op).check(); }

}  // namespace wk::fir
