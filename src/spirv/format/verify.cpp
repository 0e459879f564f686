#include "spirv/format/verify.h"

#include <algorithm>
#include <utility>

#include "spirv/format/operands.h"
#include "spirv/format/operations.h"
#include "spirv/format/type_rules.h"
#include "spirv/format/writer.h"

namespace wk::spirv {
namespace {

bool is_line(spv::Op opcode) { return opcode == spv::OpLine || opcode == spv::OpNoLine; }

class Verifier {
 public:
  explicit Verifier(const Binary& binary) : binary_(binary) {}

  void run() {
    for (const Instruction& instruction : binary_.instructions()) {
      current_ = &instruction;
      if (find_instruction(instruction.opcode)->is_for_graphics ||
          (instruction.opcode >= spv::OpTypeImage &&
           instruction.opcode <= spv::OpTypeSampledImage)) {
        fail(instruction.location, "Op{} is for images or graphics; Wavekiln has only buffers",
             instruction.name());
      }
      function_ != nullptr ? place_in_function() : place_in_module();
      check_ids();
      check_types(binary_, instruction, function_);
    }
    const Location end =
        current_ != nullptr ? current_->location : Location{4 * Binary::kHeaderWords};
    if (function_ != nullptr) fail(end, "the module ends after this, inside a function");
    if (memory_models_ != 1) fail(end, "a module must have exactly one OpMemoryModel");
  }

 private:
  [[noreturn]] void misplaced() const {
    fail(current_->location, "Op{} cannot stand here", current_->name());
  }

  void place_in_module() {
    const Instruction& instruction = *current_;
    if (is_line(instruction.opcode)) return;
    const Section section = section_of(instruction.opcode);
    if (section < section_ ||
        (section == Section::functions && instruction.opcode != spv::OpFunction)) {
      misplaced();
    }
    section_ = section;
    if (instruction.opcode == spv::OpMemoryModel) ++memory_models_;
    if (instruction.opcode == spv::OpEntryPoint && instruction[0] != spv::ExecutionModelGLCompute &&
        instruction[0] != spv::ExecutionModelKernel) {
      fail(instruction.location, "'{}' is a {} shader; Wavekiln has only compute shaders",
           instruction.string(2), name_of(Kind::ExecutionModel, instruction[0]));
    }
    if (instruction.opcode != spv::OpFunction) return;
    function_ = previous_ = &instruction;
    if (first_function_ == nullptr) first_function_ = function_;
    function_end_ = std::ranges::find(function_, std::to_address(binary_.instructions().end()),
                                      spv::OpFunctionEnd, &Instruction::opcode);
  }

  void place_in_function() {
    const spv::Op opcode = current_->opcode;
    if (is_line(opcode)) return;
    const spv::Op before = std::exchange(previous_, current_)->opcode;
    const bool in_header = before == spv::OpFunction || before == spv::OpFunctionParameter;
    const bool in_block = !in_header && !is_terminator(before);
    if (opcode == spv::OpFunctionParameter) {
      if (!in_header) misplaced();
    } else if (opcode == spv::OpLabel || opcode == spv::OpFunctionEnd) {
      if (in_block)
        fail(current_->location, "the block before this does not end in a branch or a return");
      if (opcode == spv::OpFunctionEnd) function_ = nullptr;
    } else if (!in_block || opcode == spv::OpFunction || is_type(opcode) || is_constant(opcode) ||
               section_of(opcode) < Section::globals ||
               (opcode == spv::OpPhi && before != spv::OpLabel && before != spv::OpPhi) ||
               ((before == spv::OpLoopMerge || before == spv::OpSelectionMerge) &&
                !is_terminator(opcode))) {
      misplaced();
    }
  }

  bool names_label(size_t index) const {
    switch (current_->opcode) {
      case spv::OpBranch:
      case spv::OpLoopMerge:
      case spv::OpSelectionMerge: return true;
      case spv::OpBranchConditional:
      case spv::OpSwitch: return index > 0;
      case spv::OpPhi: return index % 2 == 1;
      default: return false;
    }
  }

  void check_ids() {
    const Instruction& instruction = *current_;
    if (find_instruction(instruction.opcode)->has_type()) {
      if (!is_type(defined(instruction.type).opcode) || &binary_[instruction.type] > current_) {
        fail(instruction.location, "%{} is not a type that is declared before this",
             instruction.type);
      }
    }
    split_operands(binary_, instruction, operands_);
    for (const auto [kind, index] : operands_) {
      if (kind != Kind::IdRef && category_of(kind) != Category::Id) continue;
      const Instruction& used = defined(instruction[index]);
      if (function_ != nullptr && function_ != current_) {
        check_use_in_function(used, index);
      } else if (section_ >= Section::globals && &used >= current_ && !may_come_later(used)) {
        fail(instruction.location, "%{} is used before it is defined", used.result);
      }
    }
  }

  // Only a device address may be part of a type before it is declared, so that types can recur.
  bool may_come_later(const Instruction& used) const {
    return (is_type(current_->opcode) || current_->opcode == spv::OpTypeForwardPointer) &&
           used.opcode == spv::OpTypePointer && used[0] == spv::StorageClassPhysicalStorageBuffer;
  }

  const Instruction& defined(Id id) const {
    if (binary_[id].opcode == spv::OpNop) fail(current_->location, "%{} is not defined", id);
    return binary_[id];
  }

  void check_use_in_function(const Instruction& used, size_t index) const {
    const spv::Op opcode = current_->opcode;
    if (is_line(opcode) || (opcode == spv::OpFunctionCall && index == 0)) return;
    const bool is_own = &used > function_ && &used < function_end_;
    if (names_label(index)) {
      if (used.opcode == spv::OpLabel && is_own) return;
      fail(current_->location, "%{} is not a block of this function", used.result);
    }
    const bool is_global = &used < first_function_;
    if (opcode == spv::OpExtInst &&
        (index == 0 || binary_[(*current_)[0]].string(0).starts_with("NonSemantic."))) {
      return;
    }
    if (used.type == 0 || used.opcode == spv::OpFunction || !(is_own || is_global)) {
      fail(current_->location, "%{} is not a value that this function can use", used.result);
    }
    if (&used >= current_ && opcode != spv::OpPhi) {
      fail(current_->location, "%{} is used before it is defined", used.result);
    }
  }

  const Binary& binary_;
  const Instruction* current_ = nullptr;
  const Instruction* previous_ = nullptr;
  const Instruction* function_ = nullptr;
  const Instruction* function_end_ = nullptr;
  const Instruction* first_function_ = nullptr;
  Section section_ = Section::capabilities;
  unsigned memory_models_ = 0;
  std::vector<Operand> operands_;
};

}  // namespace

void verify(const Binary& binary) { Verifier(binary).run(); }

}  // namespace wk::spirv
