// Functions. A selection's or a loop's region is laid out flat, and block arguments become phis.
#include <algorithm>

#include "spirv/format/operations.h"
#include "spirv/text/assembler.h"

namespace wk::spirv {

Id Assembler::result_type(std::span<const mlir::Type> types) {
  if (types.size() > 1) fail(location_, "SPIR-V has at most one result");
  return types.empty() ? writer_.type(spv::OpTypeVoid) : type(types[0]);
}

void Assembler::write_function(const OpInfo& op) {
  const mlir::Type declared = attribute(op, "function_type").type;
  if (!declared || module_[declared].kind != mlir::kind::function)
    fail(location_, "expected a function type");
  const mlir::TypeInfo& signature = module_[declared];
  const std::span<const mlir::Block> blocks = module_.blocks_of(op.region(0));
  if (!blocks.empty() && module_[blocks[0]].arguments.size() != signature.inputs().size()) {
    fail(location_, "the first block's arguments must be the function's");
  }
  std::vector<Id> types;
  std::vector<Id> parameters;
  for (const mlir::Type input : signature.inputs()) {
    types.push_back(type(input));
    parameters.push_back(writer_.new_id());
    if (!blocks.empty())
      values_[module_[blocks[0]].arguments[types.size() - 1]] = parameters.back();
  }
  const Attribute* control = module_.find(op, "function_control");
  writer_.begin_function(symbol(attribute(op, "sym_name")), result_type(signature.results()), types,
                         parameters,
                         control != nullptr ? enumerant(*control, Kind::FunctionControl) : 0);
  Id label = writer_.entry_label();
  number_region(op, label);
  write_region(op);
  at(op);
  writer_.end_function();
}

// Ids come first, because a phi names later values and blocks. The first block continues `label`.
void Assembler::number_region(const OpInfo& owner, Id& label) {
  const std::span<const mlir::Block> blocks = module_.blocks_of(owner.region(0));
  for (const mlir::Block block : blocks) {
    if (block != blocks[0]) label = writer_.new_id();
    blocks_[block].label = label;
    const mlir::Values arguments = module_[block].arguments;
    for (size_t i = 0; i < arguments.size() && block != blocks[0]; ++i)
      values_[arguments[i]] = writer_.new_id();
    for (mlir::Op op = module_[block].first; op; op = module_[op].next)
      number_operation(module_[op], label);
  }
}

void Assembler::number_operation(const OpInfo& op, Id& label) {
  at(op);
  for (const mlir::Successor& edge : op.successors) {
    auto& incoming = blocks_[edge.block].incoming;
    if (edge.arguments.size() != module_[edge.block].arguments.size() ||
        module_[edge.block].position == 0) {
      fail(location_, "this branch does not fit the block '^{}'", module_[edge.block].name);
    }
    if (incoming.empty() || incoming.back().first != label) {
      incoming.emplace_back(label, edge.arguments);
    } else if (!std::ranges::equal(incoming.back().second, edge.arguments)) {
      fail(location_, "SPIR-V cannot pass different values on two edges to one block");
    }
  }
  const Special kind = special(op);
  if (kind == Special::selection || kind == Special::loop) {
    const std::span<const mlir::Block> blocks = module_.blocks_of(op.region(0));
    const mlir::Op last = blocks.empty() ? mlir::Op{} : module_[blocks.back()].last;
    if (!last && blocks.size() <= 1 && op.results.size() == 0) return;
    if (blocks.size() < (kind == Special::loop ? 4 : 2) || !last ||
        special(module_[last]) != Special::merge ||
        module_[last].operands.size() != op.results.size()) {
      fail(location_,
           "this needs a header, and a last block whose spirv.mlir.merge gives its results");
    }
    number_region(op, label);
    for (size_t i = 0; i < op.results.size(); ++i)
      values_[op.results[i]] = values_[module_[last].operands[i]];
    return;
  }
  if (op.results.size() != 1) return;
  Id& id = values_[op.result()];
  if (kind == Special::constant) {
    id = constant(attribute(op, "value"), module_.type_of(op.result()));
  } else if (kind == Special::address_of || kind == Special::reference_of) {
    const Attribute& name = attribute(op, kind == Special::address_of ? "variable" : "spec_const");
    const OpInfo& definition = *find_symbol(name.text).op;
    const Attribute* declared = module_.find(definition, "type");
    if ((special(definition) == Special::global_variable) != (kind == Special::address_of) ||
        (declared != nullptr && declared->type != module_.type_of(op.result()))) {
      fail(location_, "'@{}' is not of this kind and type", name.text);
    }
    id = symbol(name);
  } else {
    id = writer_.new_id();
  }
}

void Assembler::write_region(const OpInfo& owner) {
  const std::span<const mlir::Block> blocks = module_.blocks_of(owner.region(0));
  for (const mlir::Block block : blocks) write_block(owner, block, block != blocks[0]);
}

void Assembler::write_block(const OpInfo& owner, mlir::Block block, bool has_label) {
  const mlir::BlockInfo& info = module_[block];
  if (has_label) {
    writer_.set_origin(location_ = info.location);
    writer_.label(blocks_[block].label);
    for (size_t i = 0; i < info.arguments.size(); ++i) {
      std::vector<uint32_t> pairs;
      for (const auto& [source, passed] : blocks_[block].incoming)
        pairs.insert(pairs.end(), {values_[passed[i]], source});
      writer_.add(Section::code, spv::OpPhi,
                  {type(module_.type_of(info.arguments[i])), values_[info.arguments[i]]}, pairs);
    }
  }
  for (mlir::Op next = info.first; next; next = module_[next].next) {
    const OpInfo& op = module_[next];
    at(op);
    if (op.successors.empty()) {
      write_operation(op);
      continue;
    }
    write_merge(owner, op);
    write_branch(op);
  }
}

// A flat function lists its constructs as `merges`, each [header, merge block, continue target].
void Assembler::write_merge(const OpInfo& owner, const OpInfo& branch) {
  const std::span<const mlir::Block> blocks = module_.blocks_of(owner.region(0));
  const uint32_t position = module_[branch.block].position;
  const Attribute* given = module_.find(owner, "control");
  const auto write = [&](std::span<const uint64_t> positions) {
    std::vector<uint32_t> words;
    for (const uint64_t target : positions) {
      if (target >= blocks.size()) fail(owner.location, "there is no block {} to merge at", target);
      words.push_back(blocks_[blocks[target]].label);
    }
    words.push_back(given != nullptr ? given->number : 0);
    writer_.statement(positions.size() == 2 ? spv::OpLoopMerge : spv::OpSelectionMerge, words);
  };
  if (special(owner) == Special::selection && position == 0) write(std::array{blocks.size() - 1});
  if (special(owner) == Special::loop && position == 1)
    write(std::array{blocks.size() - 1, blocks.size() - 2});
  const Attribute* merges = module_.find(owner, "merges");
  if (merges == nullptr) return;
  const auto header_of = [&](const mlir::NamedAttribute& row) {
    const auto members = module_[row.value].members;
    return members.empty() ? -1 : module_[members[0].value].number;
  };
  const auto row = std::ranges::lower_bound(merges->members, position, {}, header_of);
  if (row == merges->members.end() || header_of(*row) != position) return;
  std::vector<uint64_t> positions;
  for (const mlir::NamedAttribute& item : module_[row->value].members.subspan(1))
    positions.push_back(module_[item.value].number);
  write(positions);
}

void Assembler::write_branch(const OpInfo& op) {
  const spv::Op opcode = spellings()[op.kind].opcode;
  if (!is_terminator(opcode)) fail(location_, "this operation cannot branch");
  std::vector<uint32_t> words;
  for (const mlir::Value condition : op.group(0)) words.push_back(values_[condition]);
  for (size_t i = 0; i < op.successors.size(); ++i) {
    if (opcode == spv::OpSwitch && i > 0) {
      const auto cases = attribute(op, "list").members;
      if (i > cases.size()) fail(location_, "each case needs a number");
      std::ranges::copy(literal(module_[cases[i - 1].value], module_.type_of(op.operand(0))),
                        std::back_inserter(words));
    }
    words.push_back(blocks_[op.successors[i].block].label);
  }
  if (const Attribute* weights = module_.find(op, "indices")) {
    for (const mlir::NamedAttribute& weight : weights->members)
      words.push_back(module_[weight.value].number);
  }
  writer_.statement(opcode, words);
}

void Assembler::append_attribute(const OpInfo& op, const InstructionRule& rule, size_t operand,
                                 std::vector<uint32_t>& words) {
  const auto [kind, count] = rule.operands[operand];
  const std::string_view name = attribute_for(rule, operand);
  if (count != Count::one && module_.find(op, name) == nullptr) return;
  const Attribute& value = attribute(op, name);
  if (enumeration_of(kind) == Kind::none) {
    for (const mlir::NamedAttribute& item : value.members)
      words.push_back(module_[item.value].number);
    return;
  }
  const uint32_t number = enumerant(value, enumeration_of(kind));
  words.push_back(category_of(kind) == Category::Id ? writer_.u32(number) : number);
  if (kind != Kind::MemoryAccess) return;
  if ((number & spv::MemoryAccessAlignedMask) != 0)
    words.push_back(attribute(op, "alignment").number);
  if ((number & (spv::MemoryAccessMakePointerAvailableMask |
                 spv::MemoryAccessMakePointerVisibleMask)) != 0) {
    words.push_back(writer_.u32(enumerant(attribute(op, "pointer_scope"), Kind::Scope)));
  }
}

void Assembler::write_operation(const OpInfo& op) {
  const Spelling& row = spellings()[op.kind];
  spv::Op opcode = row.opcode;
  std::vector<uint32_t> words;
  switch (special(op)) {
    case Special::selection:
    case Special::loop: return write_region(op);
    case Special::merge:
    case Special::address_of:
    case Special::reference_of:
    case Special::constant: return;
    case Special::plain_return:
      opcode = op.operands.empty() ? spv::OpReturn : spv::OpReturnValue;
      break;
    case Special::call:
      opcode = spv::OpFunctionCall;
      words = {symbol(attribute(op, "callee"))};
      break;
    case Special::count: break;
    default: fail(location_, "'{}' cannot be inside a function", row.name);
  }
  const InstructionRule& rule = *find_instruction(opcode);
  if (op.results.size() > 1 ||
      (rule.has_result() != (op.results.size() == 1) && opcode != spv::OpFunctionCall)) {
    fail(location_, "'{}' has the wrong number of results", row.name);
  }
  std::span<const mlir::Value> rest = op.operands;
  if (opcode == spv::OpExtInst) {
    words = {writer_.glsl_set(), row.glsl};
  } else if (opcode == spv::OpVariable) {
    words = {spv::StorageClassFunction};
  } else if (special(op) == Special::count) {
    for (size_t i = 0; rule.operands[i].kind != Kind::none; ++i) {
      if (!attribute_for(rule, i).empty()) {
        append_attribute(op, rule, i, words);
      } else if (rule.operands[i].kind == Kind::IdRef && rule.operands[i].count == Count::one) {
        if (rest.empty()) fail(location_, "'{}' has too few operands", row.name);
        words.push_back(values_[rest.front()]);
        rest = rest.subspan(1);
      }
    }
  }
  for (const mlir::Value value : rest) words.push_back(values_[value]);
  if (const Attribute* storage = module_.find(op, "storage_class");
      storage != nullptr && (opcode == spv::OpLoad || opcode == spv::OpStore)) {
    const mlir::TypeInfo& pointer = module_[module_.type_of(op.operand(0))];
    if (pointer.kind == kPointer && pointer.numbers[0] != storage->number)
      fail(location_, "the pointer has another storage class");
  }
  if (!rule.has_result()) return writer_.statement(opcode, words);
  const Id result = op.results.size() == 1 ? values_[op.result()] : writer_.new_id();
  const Id given = op.results.size() == 1 ? type(module_.type_of(op.result())) : result_type({});
  writer_.add(opcode == spv::OpVariable ? Section::variables : Section::code, opcode,
              {given, result}, words);
  decorate(result, op);
}

}  // namespace wk::spirv
