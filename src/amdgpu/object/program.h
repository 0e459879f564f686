// A compiled module, ready to be written as assembly, a relocatable object or a code object.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "amdgpu/isa/instruction.h"
#include "support/error.h"
#include "target/target.h"

namespace wk::amdgpu {

// The SGPRs that a wave starts with, in their order.
enum class Preload : uint8_t {
  scratch_descriptor,
  dispatch_pointer,
  queue_pointer,
  kernarg_pointer,
  dispatch_id,
  flat_scratch_init,
  private_size,
  workgroup_id_x,
  workgroup_id_y,
  workgroup_id_z,
  workgroup_info,
  scratch_wave_offset,
};
using Preloads = EnumSet<Preload, uint16_t>;

// The contents of the 64 bytes that the hardware starts a kernel from.
struct KernelDescriptor {
  uint32_t lds_bytes = 0;
  uint32_t private_bytes = 0;
  uint32_t kernarg_bytes = 0;
  uint16_t vgprs = 0;  // Read back from an object, the counts are rounded up.
  uint16_t agprs = 0;
  uint16_t reserved_vgprs = 0;  // A wave gets at least this many, used or not.
  uint16_t sgprs = 0;           // Without the hidden tail.
  Preloads preloads;
  uint8_t workitem_id_dimensions = 1;
  bool uses_vcc = false;
  bool uses_scratch = false;
  bool uses_dynamic_stack = false;
  uint8_t denormals_f32 = 3;  // As in the MODE register: 0 flushes, 3 keeps.
  uint8_t denormals_f16_f64 = 3;
  bool ieee_mode = true;
  bool dx10_clamp = true;
};

// The first SGPR of a preloaded value. `preloads` holds it.
unsigned preload_register(Preload value, Preloads preloads, const Target& target);

struct KernelArgument {
  std::string name;
  std::string value_kind;  // As in the metadata: "by_value", "hidden_block_count_x" and so on.
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string address_space;  // Of a pointer.
  uint32_t pointee_align = 0;
};

struct Kernel {
  KernelDescriptor descriptor;
  std::vector<KernelArgument> arguments;
  uint32_t kernarg_align = 4;
  uint32_t max_group_size = 1024;
  std::array<uint32_t, 3> required_group_size{};  // Zeros if there is none.
  bool uniform_group_size = false;
  uint32_t spilled_sgprs = 0;
  uint32_t spilled_vgprs = 0;
};

enum class Binding : uint8_t { local, global, weak };
enum class Visibility : uint8_t { default_visibility, hidden, protected_visibility };

struct Reference {
  enum class Kind : uint8_t { rel32_lo, rel32_hi, abs64 };

  Kind kind;
  uint32_t symbol;  // Indexes Program::symbols.
  int64_t addend = 0;
};

// A function's instructions. Blocks are in layout order, and one falls through to the next.
struct Code {
  std::vector<isa::Instruction> instructions;
  std::vector<uint32_t> block_starts;  // Indices of instructions, by label; a block may be empty.
  std::vector<Reference> references;
  // An even SGPR pair that is dead at every branch, for jumps beyond a branch's reach.
  uint8_t long_jump_sgprs = 0;
};

struct Symbol {
  enum class Kind : uint8_t { undefined, function, constant, variable };

  struct Relocation {
    uint64_t offset;
    Reference target;
  };

  struct Origin {
    uint64_t offset;
    Location location;
  };

  std::string name;
  std::string comdat;  // Unless empty, the section group that holds the symbol's own section.
  Kind kind = Kind::undefined;
  Binding binding = Binding::global;
  Visibility visibility = Visibility::default_visibility;
  uint32_t alignment = 4;
  uint64_t size = 0;
  std::vector<uint8_t> bytes;  // Zeros follow, up to `size`.
  std::vector<Relocation> relocations;
  std::string assembly;  // A function's text, in place of its bytes.
  std::optional<Kernel> kernel;
  std::vector<Origin> origins;  // Of each instruction, if the program keeps them.
};

struct Program {
  Target target;
  std::vector<Symbol> symbols;
  uint8_t code_object_version = 6;  // 4 to 6
  bool keeps_origins = false;
};

// Each fills in one function symbol and reads only the names of the others, so that functions
// compile in parallel and no instruction list outlives its function.
void assemble(const Code& code, uint32_t symbol, Program& program);
void print_assembly(const Code& code, uint32_t symbol, Program& program);

std::string write_assembly(const Program& program);
std::string write_relocatable(const Program& program);
std::string write_code_object(const Program& program);

}  // namespace wk::amdgpu
