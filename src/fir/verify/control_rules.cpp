#include <algorithm>

#include "fir/verify/rules.h"

namespace wk::fir {
namespace {

class ControlRules : public Rules {
 public:
  using Rules::Rules;

  void check() const {
    switch (code_of(op_)) {
      case Code::func: return function();
      case Code::global: return global();
      case Code::type_info:
      case Code::dispatch_table: return table();
      case Code::local: return localizer();
      case Code::ret: return returned();
      case Code::br: return need(op_.successors.size() == 1, "takes one successor");
      case Code::cond_br: return need(op_.successors.size() == 2, "takes two successors");
      case Code::select:
      case Code::select_case:
      case Code::select_type: return cases();
      case Code::result: return result();
      case Code::yield:
        return need(is_in(Code::local) || is_in(Code::declare_reduction), "belongs in a recipe");
      case Code::atomic_yield:
        return need(is_in(Code::atomic_update), "belongs in 'omp.atomic.update'");
      case Code::atomic_read:
        return need(inner(type_of(op_.operand(0))) == inner(type_of(op_.operand(1))),
                    "needs two variables of one type");
      case Code::atomic_write:
        return need(inner(type_of(op_.operand(0))) == type_of(op_.operand(1)),
                    "needs a value of its variable's type");
      case Code::atomic_update: return atomic_update();
      case Code::atomic_capture: return atomic_capture();
      case Code::has_value:
      case Code::global_len: return need(is_in(Code::global), "belongs in a global");
      case Code::dt_entry:
        return need(is_in(Code::type_info) || is_in(Code::dispatch_table), "belongs in a table");
      case Code::do_loop:
      case Code::iterate_while: return loop();
      case Code::conditional: return conditional();
      case Code::do_concurrent: return concurrent();
      case Code::do_concurrent_loop: return concurrent_loop();
      case Code::call: return call();
      case Code::dispatch:
      case Code::dispatch_2020: return dispatch();
      default: return;
    }
  }

 private:
  const OpInfo& parent() const { return text[text.parent_of(op_)]; }
  bool is_in(Code code) const { return text.parent_of(op_) && code_of(parent()) == code; }
  bool ends_with(mlir::Block block, Code code) const {
    return text[block].last && code_of(text[text[block].last]) == code;
  }

  const mlir::BlockInfo& only_block(unsigned region) const {
    need(text.blocks_of(op_.region(region)).size() == 1, "takes a region of one block");
    return text[*entry_of(op_.region(region))];
  }

  void atomic_update() const {
    const mlir::BlockInfo& block = only_block(0);
    const Type type = inner(type_of(op_.operand(0)));
    need(block.arguments.size() == 1 && type_of(block.arguments[0]) == type &&
             ends_with(*entry_of(op_.region(0)), Code::atomic_yield) &&
             type_of(text[block.last].operand(0)) == type,
         "needs a region from its variable's value to the next");
  }

  void atomic_capture() const {
    using enum Code;
    const mlir::Op first = only_block(0).first;
    const auto is_pair = [&](Code one, Code other) {
      return first && text[first].next && code_of(text[first]) == one &&
             code_of(text[text[first].next]) == other;
    };
    need(is_pair(atomic_read, Code::atomic_update) || is_pair(Code::atomic_update, atomic_read) ||
             is_pair(atomic_read, atomic_write),
         "needs a read, and an update or a later write");
  }

  // Its `fir.result` may be left out if it would be empty.
  const mlir::BlockInfo& structured_block(unsigned region) const {
    const mlir::BlockInfo& block = only_block(region);
    need(op_.results.size() == 0 || ends_with(*entry_of(op_.region(region)), Code::result),
         "has results, so its regions must end with 'fir.result'");
    return block;
  }

  void require_terminators(mlir::Region region) const {
    for (const mlir::Block block : text.blocks_of(region)) {
      const mlir::Op last = text[block].last;
      if (last && is_terminator(code_of(text[last]))) continue;
      reject(last ? text[last] : op_, "leaves a block without a terminator, such as 'return'");
    }
  }

  void function() const {
    const mlir::TypeInfo& signature = signature_of(op_);
    const std::optional<mlir::Block> entry = entry_of(op_.region(0));
    need(!entry || have_same_types(*this, text[*entry].arguments, signature.inputs()),
         "has other arguments in its first block than in its type");
    require_terminators(op_.region(0));
  }

  void global() const {
    constexpr std::string_view kLinkages[] = {"common",       "internal", "linkonce",
                                              "linkonce_odr", "weak",     "external"};
    type_attribute(op_, "type");
    const AttributeInfo* linkage = text.find(op_, "linkName");
    need(linkage == nullptr || std::ranges::find(kLinkages, linkage->text) != std::end(kLinkages),
         "has an unknown linkage");
    if (entry_of(op_.region(0))) only_block(0);
  }

  void table() const {
    for_each_op(op_.region(0), [](const OpInfo& entry) {
      require(entry, code_of(entry) == Code::dt_entry || code_of(entry) == Code::end,
              "is not an entry, so a dispatch table cannot hold it");
    });
  }

  void localizer() const {
    enum : uint8_t { kInit, kCopy, kDealloc };
    type_attribute(op_, "type");
    const bool copies =
        name_attribute(op_, "locality_specifier_type").find("local_init") != std::string_view::npos;
    for (const unsigned index : {kInit, kCopy, kDealloc}) {
      const mlir::Region region = op_.region(index);
      if (!entry_of(region)) continue;
      const mlir::Values arguments = text[*entry_of(region)].arguments;
      need(arguments.size() == (index == kDealloc ? 1 : 2) &&
               type_of(arguments[0]) == type_of(arguments[arguments.size() - 1]),
           "takes two arguments of one type for 'init' and 'copy', and one for 'dealloc'");
      require_terminators(region);
      for (const mlir::Block block : text.blocks_of(region)) {
        const OpInfo& last = text[text[block].last];
        if (!last.successors.empty()) continue;
        require(last, code_of(last) == Code::yield, "ends a recipe, where 'fir.yield' must");
        const std::array yielded{type_of(arguments[0])};
        require(last,
                have_same_types(*this, last.operands,
                                std::span(yielded).first(index == kDealloc ? 0 : 1)),
                "must give a value of the arguments' type, and none in 'dealloc'");
      }
    }
    need(copies == entry_of(op_.region(kCopy)).has_value(),
         "has a 'copy' region exactly if it is 'local_init'");
  }

  void returned() const {
    need(is_in(Code::func), "belongs directly in a function");
    need(have_same_types(*this, op_.operands, signature_of(parent()).results()),
         "gives other values than the function's type says");
  }

  void result() const {
    need(is_in(Code::do_loop) || is_in(Code::iterate_while) || is_in(Code::conditional),
         "belongs in a loop or an 'if'");
    need(have_same_types(*this, op_.operands, parent().results),
         "gives other values than its parent's results");
  }

  void cases() const {
    const Code code = code_of(op_);
    const std::span<const mlir::NamedAttribute> tags = attribute(op_, "case_tags").members;
    need(tags.size() == op_.successors.size(), "needs one tag for each successor");
    size_t compared = 0;
    for (const mlir::NamedAttribute& item : tags) {
      const AttributeInfo& tag = text[item.value];
      const bool fits = code == Code::select ? tag.kind == AttributeKind::integer
                        : code == Code::select_case
                            ? values_of_case(tag).has_value()
                            : tag.kind == AttributeKind::dialect && tag.type;
      need(fits || tag.kind == AttributeKind::unit, "has a tag of the wrong sort");
      compared += values_of_case(tag).value_or(0);
    }
    need(compared == op_.group(1).size(), "has other values to compare with than its tags need");
    if (code != Code::select_type || version == Version::of_2020) return;
    need(is_polymorphic(type_of(op_.operand(0))), "needs a polymorphic selector");
  }

  void loop() const {
    const bool is_while = code_of(op_) == Code::iterate_while;
    const bool has_final = has(op_, "finalValue");
    need(!has_final || !has(op_, "unordered"), "has no final value if it is unordered");
    const mlir::Values arguments = structured_block(0).arguments;
    // The flag of iterate_while is the first value that it carries.
    const std::span<const Value> carried = op_.operands.subspan(op_.group_starts[is_while ? 3 : 4]);
    need(arguments.size() != 0 && is(arguments[0], kind::index), "counts with an index");
    const mlir::Values inside{arguments.first + 1, arguments.size() - 1};
    need(have_same_types(*this, inside, carried) &&
             have_same_types(*this, has_final ? arguments : inside, op_.results),
         "must have the same types for its initial values, its body's arguments and its results");
    if (version != Version::of_2020) return;
    need(known_index(op_.operand(2)).value_or(1) > 0, "needs a positive step in the 2020 dialect");
  }

  void conditional() const {
    const bool has_else = entry_of(op_.region(1)).has_value();
    need(has_else || op_.results.size() == 0, "has results, so it needs an 'else'");
    for (unsigned region = 0; region < (has_else ? 2 : 1); ++region) {
      need(structured_block(region).arguments.size() == 0, "takes no arguments in its regions");
    }
    const AttributeInfo* weights = text.find(op_, "region_weights");
    need(weights == nullptr || weights->members.size() == 2, "takes two weights");
  }

  void concurrent() const {
    only_block(0);
    need(ends_with(*entry_of(op_.region(0)), Code::do_concurrent_loop),
         "must end with 'fir.do_concurrent.loop'");
  }

  void concurrent_loop() const {
    need(is_in(Code::do_concurrent), "belongs in 'fir.do_concurrent'");
    const size_t rank = op_.group(0).size();
    need(rank != 0 && op_.group(1).size() == rank && op_.group(2).size() == rank,
         "needs a lower bound, an upper bound and a step for each of its indices");
    need(rank <= mlir::kMaxNesting, "has more indices than loops may nest");
    const auto count = [this](std::string_view name) {
      return has(op_, name) ? attribute(op_, name).members.size() : 0;
    };
    need(count("local_syms") == op_.group(3).size() && count("reduce_attrs") == op_.group(4).size(),
         "needs a recipe for each local variable and an operator for each reduction");
    // The steps are indices, so they can stand for the arguments that count.
    need(have_same_types(*this, only_block(0).arguments, op_.operands.subspan(2 * rank)),
         "needs an index argument for each dimension, then one for each variable");
  }

  void call() const {
    if (has(op_, "callee")) return;
    need(!op_.operands.empty() && is(op_.operands[0], kind::function), "needs a function to call");
    const mlir::TypeInfo& callee = text[type_of(op_.operands[0])];
    need(callee.inputs().size() + 1 == op_.operands.size(),
         "passes another number of arguments than the function takes");
  }

  void dispatch() const {
    attribute(op_, "method");
    const bool is_old = code_of(op_) == Code::dispatch_2020;
    const AttributeInfo* position = text.find(op_, "pass_arg_pos");
    if (position == nullptr && !is_old) return;
    const std::span<const Value> arguments = op_.group(is_old ? 0 : 1);
    const uint64_t index = position != nullptr ? position->number : 0;
    need(index < arguments.size(), "has no argument at the position of the passed object");
    const Type object = type_of(arguments[index]);
    need(is(object, kBoxes) && (is_old || is_polymorphic(object)),
         "needs a polymorphic box as the passed object");
  }
};

}  // namespace

void check_control(const View& view, const OpInfo& op) { ControlRules(view, op).check(); }

}  // namespace wk::fir
