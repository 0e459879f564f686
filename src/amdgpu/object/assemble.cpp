// From a function's instructions to its bytes or its text.
#include <algorithm>

#include "amdgpu/isa/codec.h"
#include "amdgpu/object/branches.h"
#include "amdgpu/object/program.h"
#include "amdgpu/object/text.h"
#include "support/error.h"

namespace wk::amdgpu {
namespace {

using isa::Instruction;
using isa::Operand;

constexpr size_t kWordBytes = sizeof(uint32_t);

// Calls start_block(label) and visit(instructions from here on) in layout order. `visit` returns
// how many instructions it took.
template <class StartBlock, class Visit>
void walk(const Code& code, StartBlock start_block, Visit visit) {
  const std::span<const Instruction> instructions = code.instructions;
  size_t index = 0;
  for (uint32_t label = 0; label <= code.block_starts.size(); ++label) {
    const bool is_end = label == code.block_starts.size();
    const size_t end = is_end ? instructions.size() : code.block_starts[label];
    while (index < end) index += visit(instructions.subspan(index));
    if (!is_end) start_block(label);
  }
}

// A function's words with one blank for each branch, and what is to become of those.
struct Draft {
  std::vector<uint32_t> words;
  std::vector<Branch> branches;
  std::vector<Label> labels;
  std::vector<Symbol::Relocation> relocations;
  std::vector<Symbol::Origin> origins;

  uint32_t position() const { return words.size(); }
  uint64_t final_bytes() const {
    return (position() + (branches.empty() ? 0 : branches.back().growth)) * kWordBytes;
  }

  void start_block() { labels.push_back({position(), static_cast<uint32_t>(branches.size())}); }

  unsigned add(std::span<const Instruction> rest, const Code& code, const Target& target) {
    const Instruction& instruction = rest[0];
    if (is_branch(instruction)) {
      branches.push_back(
          {.op = instruction.op, .label = instruction.src[0].value, .position = position()});
      words.push_back(0);
      return 1;
    }
    const unsigned count = isa::encode(rest, target, words);
    for (const Instruction& encoded : rest.first(count)) {
      const auto* symbol = std::ranges::find(encoded.src, Operand::Kind::symbol, &Operand::kind);
      if (symbol == encoded.src.end()) continue;
      relocations.push_back({(position() - 1) * kWordBytes, code.references[symbol->value]});
      break;
    }
    return count;
  }

  // Moves offsets past the branches that have grown.
  template <class Item>
  void shift(std::vector<Item>& items) const {
    for (Item& item : items) {
      const auto next =
          std::ranges::lower_bound(branches, item.offset / kWordBytes, {}, &Branch::position);
      if (next != branches.begin()) item.offset += std::prev(next)->growth * kWordBytes;
    }
  }
};

// The result lasts until this thread drafts another function.
const Draft& make_draft(const Code& code, const Program& program, const BranchLayout& layout) {
  thread_local Draft storage;
  Draft& draft = storage;
  draft.words.clear();
  draft.branches.clear();
  draft.labels.clear();
  draft.relocations.clear();
  draft.origins.clear();
  walk(
      code, [&](uint32_t /*label*/) { draft.start_block(); },
      [&](std::span<const Instruction> rest) {
        if (program.keeps_origins)
          draft.origins.push_back({draft.position() * kWordBytes, {rest[0].origin}});
        return draft.add(rest, code, program.target);
      });
  layout.settle(draft.branches, draft.labels);
  draft.shift(draft.relocations);
  draft.shift(draft.origins);
  return draft;
}

class FunctionNames final : public isa::OperandNames {
 public:
  FunctionNames(const Code& code, uint32_t symbol, const Program& program)
      : code_(code), symbol_(symbol), program_(program) {}

  void append(Operand operand, std::string& text) const override {
    if (operand.kind == Operand::Kind::label)
      return wk::append(text, ".LBB{}_{}", symbol_, operand.value);
    const Reference& reference = code_.references[operand.value];
    if (reference.kind == Reference::Kind::abs64)
      bug("an instruction cannot hold a 64-bit address");
    wk::append(text, "{}@rel32@{}{:+}", quoted(program_.symbols[reference.symbol].name),
               reference.kind == Reference::Kind::rel32_lo ? "lo" : "hi", reference.addend);
  }

 private:
  const Code& code_;
  uint32_t symbol_;
  const Program& program_;
};

}  // namespace

void assemble(const Code& code, uint32_t symbol, Program& program) {
  const Target& target = program.target;
  const BranchLayout layout(target, code.long_jump_sgprs);
  const Draft& draft = make_draft(code, program, layout);
  Symbol& function = program.symbols[symbol];
  function.size = draft.final_bytes();
  function.relocations = draft.relocations;
  function.origins = draft.origins;
  function.bytes.clear();
  function.bytes.reserve(function.size);
  const auto add = [&](std::span<const uint32_t> words) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
    function.bytes.insert(function.bytes.end(), bytes, bytes + words.size_bytes());
  };

  const std::span<const uint32_t> words = draft.words;
  std::vector<uint32_t> jump;
  size_t done = 0;
  for (const Branch& branch : draft.branches) {
    add(words.subspan(done, branch.position - done));
    done = branch.position + 1;
    jump.clear();
    if (branch.form == Branch::Form::plain) {
      const Instruction plain{.op = branch.op, .offset = branch.distance};
      isa::encode({&plain, 1}, target, jump);
    } else {
      for (const Instruction& part : layout.expand(branch)) isa::encode({&part, 1}, target, jump);
    }
    add(jump);
  }
  add(words.subspan(done));
}

void print_assembly(const Code& code, uint32_t symbol, Program& program) {
  const Target& target = program.target;
  const BranchLayout layout(target, code.long_jump_sgprs);
  const Draft& draft = make_draft(code, program, layout);
  const FunctionNames names(code, symbol, program);
  program.symbols[symbol].size = draft.final_bytes();
  std::string& text = program.symbols[symbol].assembly;
  std::vector<bool> is_target(code.block_starts.size());
  for (const Branch& branch : draft.branches) is_target[branch.label] = true;

  const auto print_label = [&](uint32_t label) {
    if (!is_target[label]) return;
    names.append(Operand::label(label), text);
    text += ":\n";
  };
  const auto print_line = [&](std::span<const Instruction> rest) {
    text += '\t';
    const unsigned count = isa::print(rest, target, names, text);
    text += '\n';
    return count;
  };
  auto next_branch = draft.branches.begin();
  walk(code, print_label, [&](std::span<const Instruction> rest) {
    if (!is_branch(rest[0])) return print_line(rest);
    const Branch& branch = *next_branch++;
    if (branch.form == Branch::Form::plain) return print_line(rest);
    for (const Instruction& part : layout.expand(branch)) print_line({&part, 1});
    return 1U;
  });
}

}  // namespace wk::amdgpu
