#include <algorithm>

#include "fir/predicates.h"
#include "fir/verify/rules.h"

namespace wk::fir {
namespace {

class ValueRules : public Rules {
 public:
  using Rules::Rules;

  void check() const {
    switch (code_of(op_)) {
      case Code::shape: return dimensions(is(output(), kind::shapeshift) ? 2 : 1);
      case Code::gendims: return dimensions(3);
      case Code::slice:
        need(op_.group(2).empty() || op_.group(2).size() == 2,
             "takes an offset and a length after 'substr'");
        return dimensions(3);
      case Code::field_index:
      case Code::len_param_index:
        attribute(op_, "field_id");
        return need(is(type_attribute(op_, "on_type"), kind::record), "needs a record");
      case Code::array_coor:
        section(op_.operand(1), op_.operand(2));
        return need(rank_of(input()) == kAnyRank || std::ssize(op_.group(3)) == rank_of(input()),
                    "needs a subscript for each dimension");
      case Code::array_load: return section(op_.operand(1), op_.operand(2));
      case Code::array_element: return element(1, data_of(output()));
      case Code::array_update: return element(2, input(1));
      case Code::array_merge_store:
        need(maker(op_.operand(0), Code::array_load) != nullptr, "starts from a 'fir.array_load'");
        return no_substring(op_.operand(3));
      case Code::coordinate_of: return coordinate_of();
      case Code::extract_value: return member(1, output());
      case Code::insert_value: return member(2, input(1));
      case Code::insert_on_range: return insert_on_range();
      case Code::constant: return constant();
      case Code::string_lit: return string();
      case Code::convert: return convert();
      case Code::compare:
        return need(std::cmp_less(static_cast<uint64_t>(attribute(op_, "predicate").number),
                                  predicates_of(row_of(op_).op).size()),
                    "has an unknown predicate");
      case Code::choose:
        return need(input(1) == output() && input(2) == output(), "chooses between equal types");
      default: return;
    }
  }

 private:
  using Path = std::vector<std::optional<int64_t>>;

  void dimensions(int64_t operands_each) const {
    constexpr int64_t kMaxDimensions = 16;
    const int64_t rank = rank_of(output());
    need(rank >= 1 && rank <= kMaxDimensions, "has 1 to 16 dimensions");
    need(std::ssize(op_.group(0)) == rank * operands_each,
         "has another number of operands than its rank needs");
  }

  void no_substring(Value slice) const {
    const OpInfo* made = slice ? maker(slice, Code::slice) : nullptr;
    need(made == nullptr || made->group(2).empty(), "cannot take a slice with a substring");
  }

  void section(Value bounds, Value slice) const {
    const int64_t rank = rank_of(input());
    need(rank != 0, "needs an array");
    no_substring(slice);
    for (const Value operand : {bounds, slice}) {
      need(!operand || rank == kAnyRank || rank_of(type_of(operand)) == rank,
           "needs a shape or a slice of the array's rank");
    }
    need(!bounds || !is(bounds, kind::shift) || is(input(), kBoxes),
         "takes a shift only for a box");
  }

  Path path_of(std::span<const Value> indices) const {
    Path path;
    for (const Value index : indices) path.push_back(known_index(index));
    return path;
  }

  // The type at the end of a path; none if it cannot be told.
  Type follow(Type type, const Path& path) const {
    for (size_t at = 0; at < path.size();) {
      need(is(type, kComposites), "has an index that selects nothing");
      const std::optional<int64_t> index = path[at];
      at += is(type, kind::array) && rank_of(type) > 0 ? rank_of(type) : 1;
      if (is(type, {kind::character, kind::fir_complex})) {
        need(at == path.size(), "has an index that selects nothing");
        return {};
      }
      // A record with no body is defined elsewhere.
      if (at > path.size() || text[type].members.empty()) return {};
      type = part_of(type, index);
      need(type || !index, "selects a member that does not exist");
      if (!type) break;
    }
    return type;
  }

  void element(unsigned indices, Type type) const {
    need(std::ssize(op_.group(indices)) >= rank_of(input()),
         "needs a subscript for each dimension");
    const Type found = follow(input(), path_of(op_.group(indices)));
    need(!found || found == type, "has another type than the part that it selects");
  }

  void member(unsigned indices, Type type) const {
    Path path = path_of(op_.group(indices));
    if (row_of(op_).version == Version::current) {
      for (const int64_t index : constant_path(op_)) path.emplace_back(index);
    }
    need(!path.empty(), "needs an index");
    const Type found = follow(input(), path);
    // Flang fills a field with a box or a procedure of any fitting type.
    need(!found || found == type ||
             (is(found, kAnyBoxes | kPointers) && is(type, kAnyBoxes | kPointers)) ||
             (is(found, kIntegers) && is(type, kIntegers)),
         "has another type than the part that it selects");
  }

  void coordinate_of() const {
    const bool is_boxed = is(input(), kBoxes);
    const Type base = is_boxed ? data_of(input()) : inner(input());
    Path path;
    for (const auto& [operand, field] : coordinates_of(op_)) {
      if (operand && is(operand, kind::len)) {
        return need(is_boxed && op_.operands.size() == 2, "takes a LEN index alone, and on a box");
      }
      path.push_back(operand ? known_index(operand) : field);
    }
    if (!is_boxed && is(base, kind::array)) {
      const std::span<const int64_t> extents = text[base].numbers;
      need(extents[0] != kAnyRank, "needs an array of known rank");
      need(std::ranges::count(extents.first(extents.size() - 1), mlir::kDynamic) == 0,
           "needs a box if any extent but the last is '?'");
    }
    need(!is(base, kind::character) || text[base].numbers[1] != 1,
         "cannot select from a single character");
    follow(base, path);
  }

  void insert_on_range() const {
    need(has_static_size(input()), "needs an array of constant size");
    const std::vector<int64_t> bounds = range_of(op_);
    need(!bounds.empty() && bounds.size() % 2 == 0, "needs two bounds in each dimension");
    need(std::ranges::min(bounds) >= 0, "has a negative bound");
    // The range runs through the elements in order, so the last dimension weighs most.
    size_t at = bounds.size() - 2;
    while (at > 0 && bounds[at] == bounds[at + 1]) at -= 2;
    need(bounds[at] <= bounds[at + 1], "has an empty range");
  }

  void constant() const {
    const AttributeInfo& value = attribute(op_, "value");
    const bool fits =
        value.kind == AttributeKind::symbol ? is(output(), kind::function)
        : value.kind == AttributeKind::real ? is(output(), kReals)
        : value.kind == AttributeKind::integer
            ? is(output(), kIntegers) || (is(output(), kReals) && value.text.starts_with("0x"))
            : value.kind == AttributeKind::dense;
    need(fits, "has a value that does not suit its type");
  }

  void string() const {
    need(is(element_of(output()), kind::character), "must have a character type");
    need(attribute(op_, "size").number >= 0, "has a negative size");
    const AttributeInfo& value = attribute(op_, has(op_, "xlist") ? "xlist" : "value");
    if (value.kind == AttributeKind::string) return;
    const auto is_code = [](const AttributeInfo* item) {
      return item->kind == AttributeKind::integer || item->kind == AttributeKind::string;
    };
    need((value.kind == AttributeKind::array || value.kind == AttributeKind::dense) &&
             std::ranges::all_of(scalars_of(value), is_code),
         "takes a string or a list of integers");
  }

  void convert() const {
    const Type from = input();
    const Type to = output();
    const auto within = [&](Kinds kinds) { return is(from, kinds) && is(to, kinds); };
    const Kinds whole = kIntegers | kind::logical;
    const Kinds numbers = version == Version::of_2020 ? whole | kind::character : kIntegers;
    // A box's address is passed as the box is.
    const bool is_box_address = is(from, kind::ref) && is(inner(from), kBoxes) && is(to, kBoxes);
    need(from == to || is_box_address || within(numbers | kReals) || within(whole | kPointers) ||
             within(kBoxes) || within(kComplexes) || within(kind::boxproc) ||
             within({kind::vector, kind::fir_vector}) ||
             (within(kind::record) && std::ranges::equal(fields_of(from), fields_of(to))),
         "cannot convert between these types");
    need(!within(kind::ref) || inner(from) != inner(to) || is_volatile(from) == is_volatile(to),
         "keeps volatility; use 'fir.volatile_cast'");
  }
};

}  // namespace

void check_values(const View& view, const OpInfo& op) { ValueRules(view, op).check(); }

}  // namespace wk::fir
