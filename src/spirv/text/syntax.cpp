#include "spirv/text/syntax.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cctype>

#include "spirv/format/operations.h"

namespace wk::spirv {
namespace {

using enum Result;

struct Shape {
  std::string_view operands;
  std::string_view syntax;
  Result result = written;
};

constexpr Shape kOneType{"x y*", "$0 &rest attr-dict : type$0", first};
constexpr Shape kEachType{"x y*", "$0 &rest attr-dict : operand-types", first};
constexpr Shape kCast{"x", "$0 attr-dict : type$0 to result-types"};
constexpr Shape kArrow{"x y*", "$0 &rest attr-dict : operand-types -> result-types"};
constexpr Shape kTypedPair{"x y", "attr-dict $0 : type$0 , $1 : type$1 -> result-types"};
constexpr Shape kGeneric{"x*"};

// In the order of Special.
constexpr std::pair<std::string_view, Shape> kSpecials[] = {
    {"builtin.module", {"", "(? @sym_name )? attributes region"}},
    {"spirv.module",
     {"",
      "(? @sym_name )? ~addressing_model ~memory_model (? requires #vce_triple )? attributes "
      "region"}},
    {"spirv.func", {"", "@sym_name function \"function_control attributes (? region )?"}},
    {"func.func", {"", "private?private @sym_name function attributes (? region )?"}},
    {"func.return", {"x*", "(? $0 : type$0 )?"}},
    {"spirv.mlir.selection", {"", "&control (? -> result-types )? region"}},
    {"spirv.mlir.loop", {"", "&control (? -> result-types )? region"}},
    {"spirv.mlir.merge", {"x*", "(? $0 : type$0 )?"}},
    {"spirv.mlir.addressof", {"", "@variable : result-types"}},
    {"spirv.mlir.referenceof", {"", "@spec_const : result-types"}},
    {"spirv.Constant", {"", "#value (? : result-types )?"}},
    {"spirv.GlobalVariable",
     {"",
      "@sym_name (? initializer ( @initializer ) )? (? bind ( =descriptor_set , =binding ) )? (? "
      "built_in ( \"built_in ) )? attr-dict : !type"}},
    {"spirv.SpecConstant", {"", "@sym_name (? spec_id ( =spec_id ) )? = #default_value"}},
    {"spirv.SpecConstantComposite", {"", "@sym_name ( &symbols ) attr-dict : !type"}},
    {"spirv.SpecConstantOp", {"", "@sym_name \"operation ( &symbols ) attr-dict : !type"}},
    {"spirv.EntryPoint", {"", "\"execution_model @fn &symbols"}},
    {"spirv.ExecutionMode", {"", "@fn \"execution_mode &symbols"}},
    {"spirv.ExecutionModeId", {"", "@fn \"execution_mode &symbols"}},
    {"spirv.FunctionCall", {"x*", "@callee ( $0 ) attr-dict : signature"}},
};
static_assert(std::size(kSpecials) == static_cast<size_t>(Special::count));

Shape shape_of_lanewise(spv::Op opcode, Lanewise rule) {
  if (opcode == spv::OpQuantizeToF16) return kGeneric;
  switch (rule.form) {
    case Form::shift: return kEachType;
    case Form::conversion: return kCast;
    case Form::test: return {kOneType.operands, kOneType.syntax, flag_like_first};
    default: return kOneType;
  }
}

Shape shape_of(spv::Op opcode) {
  if (const auto rule = lanewise(opcode)) return shape_of_lanewise(opcode, *rule);
  if (reduction_class(opcode)) {
    return {"x y?",
            "&enum &enum $0 (? cluster_size ( $1 ) )? attr-dict : operand-types -> result-types"};
  }
  if (is_compare_exchange(opcode))
    return {"p x*", "&enum &enum &enum $0 &rest attr-dict : type$0", pointee};
  if (atomic_class(opcode)) return {"p x*", "&enum &enum $0 &rest attr-dict : type$0", pointee};
  switch (opcode) {
    case spv::OpBitcast:
    case spv::OpConvertUToPtr:
    case spv::OpConvertPtrToU: return kCast;
    case spv::OpUndef: return {"", "attr-dict : result-types"};
    case spv::OpVariable: return {"x?", "(? init ( $0 ) )? attr-dict : result-types"};
    case spv::OpLoad: return {"p", "&class $0 &access attr-dict : result-types"};
    case spv::OpStore: return {"p x", "&class $0 , $1 &access attr-dict : type$1"};
    case spv::OpAccessChain: return {"p i*", "$0 [ $1 ] attr-dict : operand-types -> result-types"};
    case spv::OpCompositeConstruct: return {"x*", "$0 attr-dict : signature"};
    case spv::OpCompositeExtract: return {"x", "$0 #indices attr-dict : type$0", member};
    case spv::OpCompositeInsert:
      return {"x y", "$0 , $1 #indices attr-dict : type$0 into type$1", last};
    case spv::OpVectorShuffle:
      return {"x y", "attr-dict #components $0 , $1 : operand-types -> result-types"};
    case spv::OpVectorExtractDynamic: return {"x i", "$0 [ $1 ] attr-dict : operand-types", member};
    case spv::OpVectorInsertDynamic:
      return {"x y i", "$1 , $0 [ $2 ] attr-dict : type$0 , type$2", first};
    case spv::OpSelect: return {"c x y", "$0 , $1 , $2 attr-dict : type$0 , type$1", last};
    case spv::OpBitFieldInsert:
      return {"x y o n", "$0 , $1 , $2 , $3 attr-dict : type$0 , type$2 , type$3", first};
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract: return kEachType;
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: return {"x y", "$0 , $1 attr-dict : result-types"};
    case spv::OpDot:
    case spv::OpTranspose: return {"x y*", "$0 &rest attr-dict : type$0 -> result-types"};
    case spv::OpVectorTimesScalar: return {"x y", "$0 , $1 attr-dict : signature"};
    case spv::OpMatrixTimesScalar: return kEachType;
    case spv::OpMatrixTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpVectorTimesMatrix: return kArrow;
    case spv::OpControlBarrier: return {"", "&enum , &enum , &enum attr-dict"};
    case spv::OpMemoryBarrier: return {"", "&enum , &enum attr-dict"};
    case spv::OpGroupNonUniformElect: return {"", "&enum attr-dict : result-types"};
    case spv::OpGroupNonUniformBallotBitCount:
      return {"x", "&enum &enum $0 attr-dict : type$0 -> result-types"};
    case spv::OpGroupNonUniformAllEqual:
    case spv::OpGroupNonUniformBallotFindLSB:
    case spv::OpGroupNonUniformBallotFindMSB:
      return {"x", "&enum $0 attr-dict : type$0 , result-types"};
    case spv::OpGroupNonUniformBallot: return {"x", "&enum $0 attr-dict : result-types"};
    case spv::OpGroupNonUniformAll:
    case spv::OpGroupNonUniformAny:
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformShuffle:
    case spv::OpGroupNonUniformShuffleXor:
    case spv::OpGroupNonUniformShuffleUp:
    case spv::OpGroupNonUniformShuffleDown:
      return {"x y*", "&enum $0 &rest attr-dict : operand-types", first};
    case spv::OpBranch: return {"", "successor"};
    case spv::OpBranchConditional: return {"c", "$0 &weights , successor , successor"};
    case spv::OpSwitch: return {"x", "$0 : type$0 , &cases"};
    case spv::OpReturnValue: return {"x", "$0 attr-dict : type$0"};
    case spv::OpReturn:
    case spv::OpUnreachable: return {"", "attr-dict"};
    default: return kGeneric;
  }
}

Shape shape_of_glsl(uint32_t number) {
  switch (number) {
    case GLSLstd450FMix:
      return {"x y a", "attr-dict $0 : type$0 , $1 : type$1 , $2 : type$2 -> result-types"};
    case GLSLstd450Ldexp: return kTypedPair;
    case GLSLstd450Distance: return kArrow;
    case GLSLstd450Length:
    case GLSLstd450FrexpStruct: return kArrow;
    case GLSLstd450Determinant:
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Frexp:
    case GLSLstd450Refract: return kGeneric;
    default:
      return number >= GLSLstd450PackSnorm4x8 && number <= GLSLstd450UnpackDouble2x32 ? kArrow
                                                                                      : kOneType;
  }
}

// Those of a module's structure have a Special, or no place in the text.
bool is_operation(const InstructionRule& rule) {
  const auto opcode = static_cast<spv::Op>(rule.opcode);
  if (opcode == spv::OpUndef) return true;
  const bool is_annotation = (opcode >= spv::OpDecorate && opcode <= spv::OpGroupMemberDecorate) ||
                             rule.name.find("Decorate") != std::string_view::npos ||
                             rule.name.starts_with("Type");
  return opcode >= spv::OpVariable && !rule.is_for_graphics && !is_annotation &&
         (opcode < spv::OpPhi || opcode > spv::OpLabel) && opcode != spv::OpNoLine &&
         opcode != spv::OpModuleProcessed && opcode != spv::OpExecutionModeId;
}

// A vendor's suffix becomes a prefix.
std::string dialect_name(std::string_view name) {
  for (const std::string_view vendor : {"EXT", "KHR", "NV", "AMD"}) {
    if (name.ends_with(vendor)) {
      return "spirv." + std::string(vendor) + '.' +
             std::string(name.substr(0, name.size() - vendor.size()));
    }
  }
  return "spirv." + std::string(name);
}

std::vector<Spelling> make_spellings() {
  std::vector<Spelling> rows;
  const auto add = [&](std::string name, Shape shape, spv::Op opcode, uint32_t glsl) {
    rows.push_back({std::move(name), shape.operands, shape.syntax, shape.result, opcode, glsl});
  };
  for (const auto& [name, shape] : kSpecials) add(std::string(name), shape, spv::OpNop, 0);
  for (uint32_t number = 1; const GlslRule* rule = find_glsl(number); ++number) {
    add("spirv.GL." + std::string(rule->name), shape_of_glsl(number), spv::OpExtInst, number);
  }
  for (const InstructionRule& rule : instruction_rules()) {
    const auto opcode = static_cast<spv::Op>(rule.opcode);
    if (is_operation(rule)) add(dialect_name(rule.name), shape_of(opcode), opcode, 0);
  }
  return rows;
}

}  // namespace

const std::vector<Spelling>& spellings() {
  static const std::vector<Spelling> rows = make_spellings();
  return rows;
}

const Spelling* find_spelling(spv::Op opcode, uint32_t glsl) {
  const auto row = std::ranges::find_if(spellings(), [&](const Spelling& spelling) {
    return spelling.opcode == opcode && spelling.glsl == glsl;
  });
  return row == spellings().end() ? nullptr : &*row;
}

Kind enumeration_of(Kind operand) {
  if (operand == Kind::IdScope) return Kind::Scope;
  if (operand == Kind::IdMemorySemantics) return Kind::MemorySemantics;
  return category_of(operand) <= Category::ValueEnum ? operand : Kind::none;
}

std::string_view attribute_for(const InstructionRule& rule, size_t operand) {
  const auto opcode = static_cast<spv::Op>(rule.opcode);
  const Kind kind = rule.operands[operand].kind;
  const bool repeats = operand > 0 && rule.operands[operand - 1].kind == kind;
  if (category_of(kind) == Category::Id && enumeration_of(kind) == Kind::none) return {};
  switch (kind) {
    case Kind::IdScope:
      return repeats || atomic_class(opcode) || opcode == spv::OpMemoryBarrier ? "memory_scope"
                                                                               : "execution_scope";
    case Kind::IdMemorySemantics:
      if (is_compare_exchange(opcode)) return repeats ? "unequal_semantics" : "equal_semantics";
      return atomic_class(opcode) ? "semantics" : "memory_semantics";
    case Kind::GroupOperation: return "group_operation";
    case Kind::MemoryAccess: return repeats ? "source_memory_access" : "memory_access";
    case Kind::StorageClass: return "storage_class";
    case Kind::PackedVectorFormat: return "format";
    default: return opcode == spv::OpVectorShuffle ? "components" : "indices";
  }
}

std::string snake_case(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool follows_lower = i > 0 && std::islower(name[i - 1]) != 0;
    const bool ends_acronym = i > 0 && i + 1 < name.size() && std::islower(name[i + 1]) != 0;
    if (std::isupper(name[i]) != 0 && (follows_lower || ends_acronym)) result += '_';
    result += static_cast<char>(std::tolower(name[i]));
  }
  return result;
}

}  // namespace wk::spirv
