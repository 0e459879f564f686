#include "spirv/format/type_rules.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

#include "spirv/format/operations.h"

namespace wk::spirv {
namespace {

constexpr std::string_view kClassNames[] = {"a boolean", "an integer", "a float",
                                            "an integer or float"};

class TypeRules {
 public:
  TypeRules(const Binary& binary, const Instruction& instruction, const Instruction* function)
      : binary_(binary), it_(instruction), function_(function) {}

  void run() const {
    if (const auto rule = lanewise(it_.opcode)) return check_lanewise(*rule);
    if (const auto pointee = atomic_class(it_.opcode)) return check_atomic(*pointee);
    if (it_.opcode >= spv::OpGroupNonUniformElect && it_.opcode <= spv::OpGroupNonUniformQuadSwap)
      return check_subgroup();
    if (is_type(it_.opcode)) return check_declaration();
    switch (it_.opcode) {
      case spv::OpConstantTrue:
      case spv::OpConstantFalse:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse: return expect_scalar(it_.type, Class::boolean);
      case spv::OpConstant:
      case spv::OpSpecConstant: return expect_scalar(it_.type, Class::number);
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
      case spv::OpCompositeConstruct: return check_construction();
      case spv::OpVariable:
        require(binary_[it_.type].opcode == spv::OpTypePointer && binary_[it_.type][0] == it_[0] &&
                    (it_[0] == spv::StorageClassFunction) == (function_ != nullptr),
                "has the wrong storage class for its type or its place");
        if (it_.size() > 1) expect(1, binary_[it_.type][1]);
        return;
      case spv::OpLoad: return expect_result(pointee_of(0));
      case spv::OpStore: return expect(1, pointee_of(0));
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain: return check_access_chain(1);
      case spv::OpPtrAccessChain: return check_access_chain(2);
      case spv::OpCompositeExtract: return expect_result(walk(type_of(0), 1));
      case spv::OpCompositeInsert: expect(1, it_.type); return expect(0, walk(it_.type, 2));
      case spv::OpCopyObject: return expect(0, it_.type);
      case spv::OpSelect:
        expect_class(type_of(0), Class::boolean);
        expect(1, it_.type);
        return expect(2, it_.type);
      case spv::OpBitcast:
        return require(bits_of(it_.type) == bits_of(type_of(0)) && bits_of(it_.type) != 0,
                       "must keep the number of bits");
      case spv::OpConvertUToPtr: return check_address_cast(it_.type, type_of(0));
      case spv::OpConvertPtrToU: return check_address_cast(type_of(0), it_.type);
      case spv::OpBitFieldInsert: expect(1, it_.type); [[fallthrough]];
      case spv::OpBitFieldSExtract:
      case spv::OpBitFieldUExtract:
        expect_class(it_.type, Class::integer);
        expect_scalar(type_of(it_.size() - 2), Class::integer);
        expect_scalar(type_of(it_.size() - 1), Class::integer);
        return expect(0, it_.type);
      case spv::OpIAddCarry:
      case spv::OpISubBorrow:
      case spv::OpUMulExtended:
      case spv::OpSMulExtended:
        expect_class(type_of(0), Class::integer);
        expect(1, type_of(0));
        return require(
            binary_[it_.type].opcode == spv::OpTypeStruct &&
                std::ranges::equal(binary_[it_.type].operands, std::array{type_of(0), type_of(0)}),
            "must give a structure of two members of its operands' type");
      case spv::OpDot:
        expect_scalar(it_.type, Class::real);
        expect(1, type_of(0));
        return expect_result(step(type_of(0), 0));
      case spv::OpVectorTimesScalar:
      case spv::OpMatrixTimesScalar:
        expect(0, it_.type);
        return expect(1, shape_of(it_.type).element);
      case spv::OpTranspose:
      case spv::OpVectorTimesMatrix:
      case spv::OpMatrixTimesVector:
      case spv::OpMatrixTimesMatrix: return check_matrix();
      case spv::OpPhi:
        for (size_t i = 0; i < it_.size(); i += 2) expect(i, it_.type);
        return;
      case spv::OpBranchConditional: return expect_scalar(type_of(0), Class::boolean);
      case spv::OpSwitch: return expect_scalar(type_of(0), Class::integer);
      case spv::OpReturn:
        return require(binary_[function_->type].opcode == spv::OpTypeVoid, "must return a value");
      case spv::OpReturnValue: return expect(0, function_->type);
      case spv::OpFunction: return check_function();
      case spv::OpFunctionCall: return check_call();
      case spv::OpEntryPoint:
        return require(binary_[it_[1]].opcode == spv::OpFunction, "must name a function");
      case spv::OpExtInst: return check_extended();
      case spv::OpMemoryBarrier: return check_semantics(1);
      case spv::OpControlBarrier: return check_semantics(2);
      default: return;
    }
  }

 private:
  Id type_of(size_t operand) const { return binary_[it_[operand]].type; }
  std::string name(Id type) const { return describe_type(binary_, type); }

  void require(bool holds, std::string_view complaint) const {
    if (!holds) fail(it_.location, "Op{} {}", it_.name(), complaint);
  }

  void expect(size_t operand, Id type) const {
    if (type_of(operand) == type) return;
    fail(it_.location, "Op{} needs an operand of type {}, found {}", it_.name(), name(type),
         name(type_of(operand)));
  }

  void expect_result(Id type) const {
    if (it_.type == type) return;
    fail(it_.location, "Op{} gives a value of type {}, not {}", it_.name(), name(type),
         name(it_.type));
  }

  static bool is_in(const Instruction& type, Class wanted) {
    const bool any_number = wanted == Class::number;
    if (is_bfloat(type)) return any_number;  // It has no arithmetic.
    return type.opcode == spv::OpTypeInt ? wanted == Class::integer || any_number
           : type.opcode == spv::OpTypeFloat
               ? wanted == Class::real || any_number
               : type.opcode == spv::OpTypeBool && wanted == Class::boolean;
  }

  void expect_scalar(Id type, Class wanted) const {
    if (is_in(binary_[type], wanted)) return;
    fail(it_.location, "Op{} needs {} type, found {}", it_.name(),
         kClassNames[static_cast<size_t>(wanted)], name(type));
  }

  void expect_class(Id type, Class wanted) const {
    expect_scalar(binary_.scalar_of(type).result, wanted);
  }

  Id pointee_of(size_t operand) const {
    const Instruction& pointer = binary_[type_of(operand)];
    if (pointer.opcode == spv::OpTypePointer) return pointer[1];
    fail(it_.location, "Op{} needs an operand that must be any SPIR-V pointer type, found {}",
         it_.name(), name(pointer.result));
  }

  void check_lanewise(Lanewise rule) const {
    expect_class(it_.type, rule.result);
    for (size_t i = 0; i < it_.size(); ++i) {
      expect_class(type_of(i), rule.operands);
      const bool matches_result =
          rule.form == Form::uniform || (rule.form == Form::shift && i == 0);
      const Id model = matches_result ? it_.type : type_of(rule.form == Form::test ? 0 : i);
      if (binary_.lanes_of(type_of(i)) != binary_.lanes_of(it_.type) ||
          binary_.scalar_of(type_of(i))[0] != binary_.scalar_of(model)[0]) {
        fail(it_.location, "Op{} cannot make {} from {}", it_.name(), name(it_.type),
             name(type_of(i)));
      }
    }
  }

  // Zero for anything but a number, a vector of them or a pointer.
  uint32_t bits_of(Id type) const {
    if (binary_[type].opcode == spv::OpTypePointer) return 64;
    const Instruction& scalar = binary_.scalar_of(type);
    return is_in(scalar, Class::number) ? scalar[0] * binary_.lanes_of(type) : 0;
  }

  void check_address_cast(Id pointer, Id number) const {
    expect_scalar(number, Class::integer);
    require(binary_[pointer].opcode == spv::OpTypePointer, "needs a pointer");
  }

  // A vector is one column.
  struct Shape {
    Id element;
    uint32_t rows;
    uint32_t columns;
    bool operator==(const Shape&) const = default;
  };

  Shape shape_of(Id type) const {
    const bool is_matrix = binary_[type].opcode == spv::OpTypeMatrix;
    const Id column = is_matrix ? binary_[type][0] : type;
    expect_class(column, Class::real);
    return {binary_.scalar_of(column).result, binary_.lanes_of(column),
            is_matrix ? binary_[type][1] : 1};
  }

  void check_matrix() const {
    Shape left = shape_of(type_of(0));
    Shape result = shape_of(it_.type);
    if (it_.opcode == spv::OpTranspose || it_.opcode == spv::OpVectorTimesMatrix)
      std::swap(left.rows, left.columns);
    if (it_.opcode == spv::OpTranspose)
      return require(left == result, "must swap the rows and the columns");
    if (it_.opcode == spv::OpVectorTimesMatrix) std::swap(result.rows, result.columns);
    const Shape right = shape_of(type_of(1));
    require(right == Shape{left.element, left.columns, result.columns} &&
                result == Shape{left.element, left.rows, right.columns},
            "needs operands and a result whose shapes agree");
  }

  void check_subgroup() const {
    const uint64_t scope = binary_.constant(it_[0]).value_or(spv::ScopeSubgroup);
    require(scope == spv::ScopeSubgroup || scope == spv::ScopeWorkgroup,
            "needs the scope Subgroup or Workgroup");
    if (const auto value = reduction_class(it_.opcode)) {
      expect_class(it_.type, *value);
      expect(2, it_.type);
      require((it_[1] == spv::GroupOperationClusteredReduce) == (it_.size() == 4),
              "takes a cluster size exactly if it is clustered");
    } else if (it_.opcode == spv::OpGroupNonUniformBroadcast ||
               it_.opcode >= spv::OpGroupNonUniformShuffle) {
      expect(1, it_.type);
      expect_scalar(type_of(2), Class::integer);
    }
  }

  void check_semantics(size_t operand) const {
    const uint64_t orderings = spv::MemorySemanticsAcquireMask | spv::MemorySemanticsReleaseMask |
                               spv::MemorySemanticsAcquireReleaseMask |
                               spv::MemorySemanticsSequentiallyConsistentMask;
    expect_scalar(type_of(operand), Class::integer);
    if (std::popcount(binary_.constant(it_[operand]).value_or(0) & orderings) <= 1) return;
    fail(it_.location,
         "expected at most one of these four memory constraints to be set: Acquire, Release, "
         "AcquireRelease or SequentiallyConsistent");
  }

  // (pointer, scope, one or two semantics, values...)
  void check_atomic(Class wanted) const {
    const Id pointee = pointee_of(0);
    if (!is_in(binary_[pointee], wanted)) {
      fail(it_.location, "pointer operand must point to {} value, found {}",
           kClassNames[static_cast<size_t>(wanted)], name(pointee));
    }
    expect_scalar(type_of(1), Class::integer);
    const size_t first_value = is_compare_exchange(it_.opcode) ? 4 : 3;
    for (size_t i = 2; i < first_value; ++i) check_semantics(i);
    const auto match = [&](std::string_view what, Id type) {
      if (type == pointee) return;
      fail(it_.location,
           "Op{} needs that the {} type matches pointee type of its pointer, {}; found {}",
           it_.name(), what, name(pointee), name(type));
    };
    for (size_t i = first_value; i < it_.size(); ++i)
      match(i == first_value ? "value" : "comparator", type_of(i));
    if (it_.opcode != spv::OpAtomicStore) match("result", it_.type);
  }

  void check_declaration() const {
    const auto holds_data = [&](Id type) {
      const spv::Op opcode = binary_[type].opcode;
      return is_type(opcode) && opcode != spv::OpTypeVoid && opcode != spv::OpTypeFunction;
    };
    const uint32_t width = it_[0];
    const uint32_t count = it_[1];
    switch (it_.opcode) {
      case spv::OpTypeInt:
        return require(std::has_single_bit(width) && width >= 8 && width <= 64,
                       "has 8, 16, 32 or 64 bits");
      case spv::OpTypeFloat:
        return require(width == 16 || width == 32 || width == 64, "has 16, 32 or 64 bits");
      case spv::OpTypeVector:
        if (!is_in(binary_[it_[0]], Class::boolean)) expect_scalar(it_[0], Class::number);
        return require((count >= 2 && count <= 4) || count == 8 || count == 16,
                       "has 2, 3, 4, 8 or 16 lanes");
      case spv::OpTypeMatrix:
        expect_class(it_[0], Class::real);
        return require(binary_.lanes_of(it_[0]) > 1 && count >= 2 && count <= 4,
                       "has 2 to 4 vectors");
      case spv::OpTypeArray:
        expect_scalar(type_of(1), Class::integer);
        require(is_constant(binary_[it_[1]].opcode), "needs a constant length");
        [[fallthrough]];
      case spv::OpTypeRuntimeArray: return require(holds_data(it_[0]), "needs a type of data");
      case spv::OpTypeStruct:
        return require(std::ranges::all_of(it_.operands, holds_data), "needs types of data");
      case spv::OpTypePointer:
        return require(is_type(binary_[it_[1]].opcode), "must point to a type");
      case spv::OpTypeFunction:
        return require(
            is_type(binary_[it_[0]].opcode) && std::ranges::all_of(it_.from(1), holds_data),
            "needs types of data");
      default: return;
    }
  }

  void check_construction() const {
    const Instruction& type = binary_[it_.type];
    uint64_t members = 0;
    for (size_t i = 0; i < it_.size(); ++i) {
      require(it_.opcode == spv::OpCompositeConstruct || is_constant(binary_[it_[i]].opcode) ||
                  binary_[it_[i]].opcode == spv::OpUndef,
              "needs constants");
      const bool is_part = type.opcode == spv::OpTypeVector &&
                           binary_[type_of(i)].opcode == type.opcode &&
                           binary_[type_of(i)][0] == type[0];
      if (!is_part) expect(i, step(it_.type, members));
      members += is_part ? binary_.lanes_of(type_of(i)) : 1;
    }
    const uint64_t wanted = type.opcode == spv::OpTypeStruct ? type.size()
                            : type.opcode == spv::OpTypeArray
                                ? binary_.constant(type[1]).value_or(members)
                                : type[1];
    require(members == wanted && type.opcode >= spv::OpTypeVector,
            "has the wrong number of members");
  }

  Id step(Id composite, uint64_t index) const {
    if (const Id member = member_type(binary_, composite, index)) return member;
    fail(it_.location, "Op{} names member {} of {}, which has none there", it_.name(), index,
         name(composite));
  }

  Id walk(Id type, size_t first_index) const {
    for (const uint32_t index : it_.from(first_index)) type = step(type, index);
    return type;
  }

  void check_access_chain(size_t first_index) const {
    Id type = pointee_of(0);
    for (size_t i = 1; i < it_.size(); ++i) {
      expect_scalar(type_of(i), Class::integer);
      if (i < first_index) continue;
      const bool is_struct = binary_[type].opcode == spv::OpTypeStruct;
      require(!is_struct || binary_[it_[i]].opcode == spv::OpConstant,
              "needs a constant to index a structure");
      type = step(type, is_struct ? binary_[it_[i]].wide(0) : 0);
    }
    const Instruction& result = binary_[it_.type];
    require(result.opcode == spv::OpTypePointer && result[0] == binary_[type_of(0)][0] &&
                result[1] == type,
            "must give a pointer to the member, in the same storage class");
  }

  void check_function() const {
    const Instruction& signature = binary_[it_[1]];
    require(signature.opcode == spv::OpTypeFunction, "needs a function type");
    expect_result(signature[0]);
    const std::span<const Instruction> rest(&it_ + 1,
                                            std::to_address(binary_.instructions().end()));
    size_t count = 0;
    for (const Instruction& next : rest) {
      if (next.opcode == spv::OpLine || next.opcode == spv::OpNoLine) continue;
      if (next.opcode != spv::OpFunctionParameter) break;
      require(next.type == signature[++count], "has a parameter that its type does not have");
    }
    require(count + 1 == signature.size(), "has fewer parameters than its type");
  }

  void check_call() const {
    const Instruction& callee = binary_[it_[0]];
    require(callee.opcode == spv::OpFunction, "must call a function");
    const Instruction& signature = binary_[callee[1]];
    require(signature.size() == it_.size(), "has the wrong number of arguments");
    expect_result(callee.type);
    for (size_t i = 1; i < it_.size(); ++i) expect(i, signature[i]);
  }

  void check_extended() const {
    require(binary_[it_[0]].opcode == spv::OpExtInstImport, "must name an instruction set");
    if (binary_[it_[0]].string(0) != kGlslSet) return;
    const GlslRule* rule = find_glsl(it_[1]);
    require(rule != nullptr && rule->operand_count + 2 == it_.size() && function_ != nullptr,
            "has the wrong number or operands for GLSL.std.450");
    const auto is_among = [&](GLSLstd450 first, GLSLstd450 last) {
      return rule->number >= first && rule->number <= last;
    };
    if (is_among(GLSLstd450PackSnorm4x8, GLSLstd450UnpackDouble2x32))
      return check_packing(rule->name);
    if (is_among(GLSLstd450Determinant, GLSLstd450MatrixInverse)) return;
    const bool is_on_integers =
        rule->name.starts_with("Find") ||
        ((rule->name[0] == 'S' || rule->name[0] == 'U') && rule->name[1] <= 'Z');
    expect_class(type_of(2), is_on_integers ? Class::integer : Class::real);
    if (is_among(GLSLstd450Radians, GLSLstd450Log2))
      require(binary_.scalar_of(type_of(2))[0] <= 32, "is for 16/32-bit floats");
    if (is_among(GLSLstd450Length, GLSLstd450Distance)) {
      expect(it_.size() - 1, type_of(2));
      return expect_result(binary_.scalar_of(type_of(2)).result);
    }
    if (is_among(GLSLstd450Modf, GLSLstd450ModfStruct) ||
        is_among(GLSLstd450Frexp, GLSLstd450FrexpStruct))
      return;
    for (size_t i = 2; i < it_.size() - (rule->number == GLSLstd450Refract ? 1 : 0); ++i) {
      const bool is_integer = is_on_integers || (rule->number == GLSLstd450Ldexp && i == 3);
      is_integer ? expect_class(type_of(i), Class::integer) : expect(i, it_.type);
      require(binary_.lanes_of(type_of(i)) == binary_.lanes_of(it_.type),
              "needs operands with as many lanes as its result");
    }
  }

  // The name ends in the vector's lanes and the bits of each.
  void check_packing(std::string_view function) const {
    const bool packs = function.starts_with("Pack");
    const bool is_double = function.ends_with("32");
    const Id vector = packs ? type_of(2) : it_.type;
    const Id word = packs ? it_.type : type_of(2);
    expect_class(vector, is_double ? Class::integer : Class::real);
    expect_scalar(word, is_double ? Class::real : Class::integer);
    require(binary_.scalar_of(vector)[0] == 32 &&
                bits_of(vector) == (function.ends_with("4x8") ? 128 : 64) &&
                bits_of(word) == (is_double ? 64 : 32),
            "has the wrong widths or lanes for its packing");
  }

  const Binary& binary_;
  const Instruction& it_;
  const Instruction* function_;
};

}  // namespace

void check_types(const Binary& binary, const Instruction& instruction,
                 const Instruction* function) {
  TypeRules(binary, instruction, function).run();
}

std::string describe_type(const Binary& binary, Id type) {
  const Instruction& it = binary[type];
  switch (it.opcode) {
    case spv::OpNop: return "nothing";
    case spv::OpTypeBool: return "i1";
    case spv::OpTypeInt: return fmt::format("{}i{}", it[1] != 0 ? "s" : "", it[0]);
    case spv::OpTypeFloat: return fmt::format("{}f{}", is_bfloat(it) ? "b" : "", it[0]);
    case spv::OpTypeVector:
      return fmt::format("vector<{}x{}>", it[1], describe_type(binary, it[0]));
    default: return fmt::format("Op{} %{}", it.name(), type);
  }
}

Id member_type(const Binary& binary, Id composite, uint64_t index) {
  const Instruction& type = binary[composite];
  switch (type.opcode) {
    case spv::OpTypeVector:
    case spv::OpTypeMatrix: return index < type[1] ? type[0] : 0;
    case spv::OpTypeArray:
      return binary[type[1]].opcode != spv::OpConstant || index < binary[type[1]].wide(0) ? type[0]
                                                                                          : 0;
    case spv::OpTypeRuntimeArray: return type[0];
    case spv::OpTypeStruct: return index < type.size() ? type[index] : 0;
    default: return 0;
  }
}

}  // namespace wk::spirv
