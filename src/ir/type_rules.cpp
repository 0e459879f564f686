#include "ir/type_rules.h"

#include <algorithm>
#include <array>
#include <functional>

#include "ir/buffers.h"
#include "ir/builtins.h"

namespace wk::ir {
namespace {

// Most rules are a pattern: one letter for the result, then one for each operand.
//
//   The same type wherever the letter appears:
//     I  integers      F  floats      P  pointers      (each a scalar or a vector)
//     S  a float       T  any type      D  float or double
//   With as many lanes as that type:
//     B  i1            N  integers    R  floats        Q  pointers
//   Scalars:
//     v  void          b  i1          c  i8            w  i32        l  i64      f  float
//     n  an integer    m  a lane mask p  a pointer     0, 4  a pointer in that address space
//     h  half          y  bfloat        8  i16        L  a pointer to LDS
//   Others:
//     H, Y, W  a pair of half, of bfloat, of i16     x  a scalar or a vector
//     a  a structure   r  a buffer resource
//   Constants:
//     1  i1            2  i16         3  i32
constexpr std::string_view pattern_of(Op op) {
  using enum Op;
  switch (op) {
    case add:
    case sub:
    case mul:
    case udiv:
    case sdiv:
    case urem:
    case srem:
    case shl:
    case lshr:
    case ashr:
    case bit_and:
    case bit_or:
    case bit_xor:
    case smin:
    case smax:
    case umin:
    case umax:
    case sadd_sat:
    case uadd_sat:
    case ssub_sat:
    case usub_sat:
    case umul_hi:
    case smul_hi: return "III";
    case abs:
    case ctlz:
    case cttz:
    case ctpop:
    case bswap:
    case bitreverse: return "II";
    case fshl:
    case fshr: return "IIII";
    case scmp:
    case ucmp: return "NII";
    case fadd:
    case fsub:
    case fmul:
    case fdiv:
    case frem:
    case copysign:
    case minnum:
    case maxnum:
    case minimum:
    case maximum:
    case pow: return "FFF";
    case fneg:
    case fabs:
    case sqrt:
    case floor:
    case ceil:
    case ftrunc:
    case rint:
    case round:
    case canonicalize:
    case exp:
    case exp2:
    case exp10:
    case log:
    case log2:
    case log10:
    case sin:
    case cos:
    case rcp:
    case rsq:
    case native_sqrt:
    case native_exp2:
    case native_log2:
    case native_sin:
    case native_cos:
    case fract:
    case frexp_mant: return "FF";
    case fma:
    case fmuladd:
    case fmed3:
    case div_fixup: return "FFFF";
    case fcmp: return "BFF";
    case icmp: return "BTT";
    case is_fpclass: return "BFw";
    case ldexp: return "FFN";
    case powi: return "FFn";
    case trig_preop: return "SSw";
    case freeze:
    case readfirstlane:
    case permlane64: return "TT";
    case trunc:
    case zext:
    case sext: return "NI";
    case fptrunc:
    case fpext: return "RF";
    case fptoui:
    case fptosi:
    case fptosi_sat:
    case fptoui_sat:
    case frexp_exp: return "NF";
    case uitofp:
    case sitofp: return "RI";
    case ptrtoint: return "NP";
    case inttoptr: return "QI";
    case addrspacecast: return "QP";
    case ptr_add:
    case ptrmask: return "PPN";
    case alloca: return "pn";
    case load: return "Tp";
    case store: return "vpT";
    case atomicrmw: return "TpT";
    case cmpxchg: return "TpTT";
    case memcpy:
    case memmove: return "vppn";
    case memset: return "vpcn";
    case cond_br: return "vb";
    case br:
    case unreachable:
    case fence:
    case trap:
    case debugtrap:
    case barrier:
    case wave_barrier:
    case endpgm: return "v";
    case stacksave:
    case frame_address: return "p";
    case stackrestore: return "vp";
    case readcyclecounter:
    case dispatch_id: return "l";
    case workitem_id_x:
    case workitem_id_y:
    case workitem_id_z:
    case workgroup_id_x:
    case workgroup_id_y:
    case workgroup_id_z:
    case groupstaticsize:
    case wavefrontsize: return "w";
    case dispatch_ptr:
    case queue_ptr:
    case kernarg_segment_ptr:
    case implicitarg_ptr: return "4";
    case is_shared:
    case is_private: return "b0";
    case barrier_signal:
    case s_sleep:
    case s_waitcnt: return "v3";
    case barrier_wait:
    case s_setprio: return "v2";
    case s_sendmsg:
    case s_sendmsghalt:
    case s_setreg: return "v3w";
    case s_getreg: return "w3";
    case ballot: return "mb";
    case inverse_ballot: return "bm";
    case readlane: return "TTw";
    case writelane: return "TTwT";
    case mbcnt_lo:
    case mbcnt_hi:
    case ds_bpermute:
    case ds_permute:
    case mul_u24:
    case mul_i24:
    case pack16: return "www";
    case ds_swizzle: return "ww3";
    case update_dpp: return "TTT3331";
    case mov_dpp8: return "TT3";
    case make_buffer_rsrc: return "pp8lw";
    case s_buffer_load: return "xrw3";
    case permlane16:
    case permlanex16: return "TTTww11";
    case cvt_pkrtz: return "Fff";
    case ubfe:
    case sbfe: return "IIww";
    case sffbh: return "ww";
    case perm:
    case alignbyte: return "wwww";
    default: return {};
  }
}

constexpr auto kPatterns = [] {
  std::array<std::string_view, std::size(op_table::kTraits)> patterns;
  for (size_t i = 0; i < patterns.size(); ++i) patterns[i] = pattern_of(static_cast<Op>(i));
  return patterns;
}();

std::string_view describe(char letter) {
  switch (letter) {
    case 'I': return "an integer or a vector of them";
    case 'F': return "a float or a vector of them";
    case 'P': return "a pointer or a vector of them";
    case 'S': return "a float";
    case 'T': return "a value";
    case 'B': return "one i1 for each lane of the first operand";
    case 'N': return "one integer for each lane of the first operand";
    case 'R': return "one float for each lane of the first operand";
    case 'Q': return "one pointer for each lane of the first operand";
    case 'v': return "void";
    case 'b': return "i1";
    case 'c': return "i8";
    case 'w': return "i32";
    case 'l': return "i64";
    case 'f': return "float";
    case 'n': return "an integer";
    case 'm': return "i32 or i64";
    case 'p': return "a pointer";
    case '0': return "ptr";
    case '4': return "ptr addrspace(4)";
    case 'D': return "float or double";
    case 'h': return "half";
    case 'y': return "bfloat";
    case '8': return "i16";
    case 'L': return "ptr addrspace(3)";
    case 'H': return "<2 x half>";
    case 'Y': return "<2 x bfloat>";
    case 'W': return "<2 x i16>";
    case 'x': return "a scalar or a vector";
    case 'a': return "a structure";
    case 'r': return "<4 x i32> or ptr addrspace(8)";
    case '1': return "a constant i1";
    case '2': return "a constant i16";
    default: return "a constant i32";
  }
}

constexpr bool has_lanes_of(Type type, Type model) {
  return type == model.with_element(type.element());
}

class Checker {
 public:
  Checker(const Module& module, const Body& body, Value value)
      : module_(module),
        layout_(module.layout),
        body_(body),
        value_(value),
        op_(body.op(value)),
        type_(body.type(value)),
        operands_(body.operands(value)) {}

  void check(Type result) {
    const std::string_view pattern = kPatterns[static_cast<size_t>(op_)];
    if (!pattern.empty()) check_pattern(pattern);
    using enum Op;
    switch (op_) {
      case icmp:
        return require(shared_.is_integer() || shared_.is_pointer(),
                       "compares integers or pointers");
      case trunc:
      case fptrunc: return require(type_.width() < shared_.width(), "must give a narrower type");
      case zext:
      case sext:
      case fpext: return require(type_.width() > shared_.width(), "must give a wider type");
      case addrspacecast: return require(type_ != shared_, "must change the address space");
      case bswap: return require(type_.width() % 16 == 0, "needs an even number of bytes");
      case scmp:
      case ucmp: return require(type_.width() > 1, "needs at least two bits for its result");
      case cvt_pkrtz: return expect_result(Type::vector(kF16, 2));
      case builtin:
      case wave_builtin:
      case effect_builtin: return check_pattern(info(builtin_of(body_, value_)).types);
      case buffer_load:
      case buffer_ordered_load: return check_buffer_access("xr");
      case buffer_store: return check_buffer_access("vxr");
      case buffer_atomic: return check_buffer_access("TTr");
      case buffer_cmpswap: return check_buffer_access("TTTr");
      case bitcast: return check_bitcast();
      case select: return check_select();
      case build: return check_build();
      case extractelement:
      case insertelement: return check_element();
      case shufflevector: return check_shuffle();
      case extractvalue:
      case insertvalue: return check_member();
      case load:
      case store:
      case atomicrmw:
      case cmpxchg:
      case fence: return check_atomic();
      case phi: return expect_all_operands(type_);
      case call: return check_call();
      case switch_br: return check_switch();
      case ret:
        require(operands_.empty() == result.is_void(), "must give what the function returns");
        return expect_all_operands(result);
      default: return;
    }
  }

 private:
  Type operand_type(size_t index) const { return body_.type(operands_[index]); }
  Location location() const { return body_.location(value_); }
  std::string_view name() const { return operation_name(body_, value_); }

  void require(bool condition, std::string_view rule) const {
    if (!condition) fail(location(), "'{}' {}", name(), rule);
  }
  void expect_count(size_t count) const {
    if (operands_.size() == count) return;
    fail(location(), "'{}' takes {} operands, but has {}", name(), count, operands_.size());
  }
  [[noreturn]] void fail_operand(size_t index, std::string_view wanted) const {
    fail(location(), "operand {} of '{}' must be {}, but is {}", index + 1, name(), wanted,
         layout_.name_of(operand_type(index)));
  }
  [[noreturn]] void fail_result(std::string_view wanted) const {
    fail(location(), "the result of '{}' must be {}, but is {}", name(), wanted,
         layout_.name_of(type_));
  }
  void expect_operand(size_t index, Type wanted) const {
    if (operand_type(index) != wanted) fail_operand(index, layout_.name_of(wanted));
  }
  void expect_all_operands(Type wanted) const {
    for (size_t i = 0; i < operands_.size(); ++i) expect_operand(i, wanted);
  }
  void expect_result(Type wanted) const {
    if (type_ != wanted) fail_result(layout_.name_of(wanted));
  }

  bool shares(Type type, bool is_allowed) {
    if (shared_.is_void() && is_allowed) shared_ = type;
    return type == shared_ && is_allowed;
  }

  bool matches(char letter, Value v) {
    const Type type = body_.type(v);
    switch (letter) {
      case 'I': return shares(type, type.is_integer());
      case 'F': return shares(type, type.is_float());
      case 'P': return shares(type, type.is_pointer());
      case 'S': return shares(type, type.is_float() && !type.is_vector());
      case 'T': return shares(type, !type.is_void());
      case 'B': return type == shared_.with_element(kI1);
      case 'N': return type.is_integer() && has_lanes_of(type, shared_);
      case 'R': return type.is_float() && has_lanes_of(type, shared_);
      case 'Q': return type.is_pointer() && has_lanes_of(type, shared_);
      case 'v': return type.is_void();
      case 'b': return type == kI1;
      case 'c': return type == kI8;
      case 'w': return type == kI32;
      case 'l': return type == kI64;
      case 'f': return type == kF32;
      case 'n': return type.is_integer() && !type.is_vector();
      case 'm': return type == kI32 || type == kI64;
      case 'p': return type.is_pointer() && !type.is_vector();
      case '0': return type == Type::pointer(AddressSpace::flat);
      case '4': return type == Type::pointer(AddressSpace::constant);
      case 'D': return shares(type, type == kF32 || type == kF64);
      case 'h': return type == kF16;
      case 'y': return type == kBF16;
      case '8': return type == kI16;
      case 'L': return type == Type::pointer(AddressSpace::local);
      case 'H': return type == Type::vector(kF16, 2);
      case 'Y': return type == Type::vector(kBF16, 2);
      case 'W': return type == Type::vector(kI16, 2);
      case 'x': return !type.is_void() && !type.is_aggregate();
      case 'a': return type.kind() == TypeKind::structure;
      case 'r':
        return type == Type::vector(kI32, 4) ||
               type == Type::pointer(AddressSpace::buffer_resource);
      case '1': return type == kI1 && body_.op(v) == Op::constant;
      case '2': return type == kI16 && body_.op(v) == Op::constant;
      default: return type == kI32 && body_.op(v) == Op::constant;
    }
  }

  std::string wanted_for(char letter) const {
    const bool is_bound =
        !shared_.is_void() && std::string_view("IFPSTD").find(letter) != std::string_view::npos;
    return is_bound ? layout_.name_of(shared_) : std::string(describe(letter));
  }

  void check_pattern(std::string_view pattern) {
    expect_count(pattern.size() - 1);
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!matches(pattern[i + 1], operands_[i])) fail_operand(i, wanted_for(pattern[i + 1]));
    }
    if (!matches(pattern[0], value_)) fail_result(wanted_for(pattern[0]));
  }

  void check_buffer_access(std::string up_to_resource) {
    check_pattern(up_to_resource += BufferOperands(body_, value_).has_index() ? "www3" : "ww3");
    require(!type_.is_aggregate(), "cannot be atomic on an aggregate");
  }

  void check_bitcast() const {
    expect_count(1);
    const Type source = operand_type(0);
    const bool is_valid =
        source.is_pointer() || type_.is_pointer()
            ? source.element() == type_.element() && source.lanes() == type_.lanes()
            : !source.is_aggregate() && !type_.is_aggregate() &&
                  source.width() * source.lanes() == type_.width() * type_.lanes();
    if (is_valid) return;
    fail(location(), "cannot bitcast {} to {}; it keeps the size, and a pointer stays what it is",
         layout_.name_of(source), layout_.name_of(type_));
  }

  void check_select() const {
    expect_count(3);
    if (operand_type(0) != kI1) expect_operand(0, type_.with_element(kI1));
    expect_operand(1, type_);
    expect_operand(2, type_);
  }

  void check_build() const {
    require(type_.is_vector() || type_.is_aggregate(), "makes a vector or an aggregate");
    expect_count(layout_.member_count(type_));
    for (size_t i = 0; i < operands_.size(); ++i) expect_operand(i, layout_.member(type_, i));
  }

  void check_element() {
    const bool inserts = op_ == Op::insertelement;
    expect_count(inserts ? 3 : 2);
    const Type vector = operand_type(0);
    if (!vector.is_vector()) fail_operand(0, "a vector");
    if (inserts) expect_operand(1, vector.element());
    if (!matches('n', operands_.back())) fail_operand(operands_.size() - 1, describe('n'));
    expect_result(inserts ? vector : vector.element());
  }

  void check_shuffle() const {
    expect_count(3);
    const Type source = operand_type(0);
    const Value mask = operands_[2];
    if (!source.is_vector()) fail_operand(0, "a vector");
    expect_operand(1, source);
    expect_operand(2, Type::vector(kI32, type_.lanes()));
    expect_result(Type::vector(source.element(), type_.lanes()));
    const auto is_lane = [&](Value lane) {
      return body_.op(lane) == Op::undef ||
             (body_.op(lane) == Op::constant && body_.imm(lane) < uint64_t{2} * source.lanes());
    };
    const Op form = body_.op(mask);
    require((form == Op::zero || form == Op::undef || form == Op::build) &&
                std::ranges::all_of(body_.operands(mask), is_lane),
            "needs a constant mask that names lanes of its two vectors");
  }

  void check_member() const {
    const bool inserts = op_ == Op::insertvalue;
    expect_count(inserts ? 2 : 1);
    const Type aggregate = operand_type(0);
    const uint64_t index = body_.imm(value_);
    require(aggregate.is_aggregate() && index < layout_.member_count(aggregate), "names no member");
    if (inserts) expect_operand(1, layout_.member(aggregate, index));
    expect_result(inserts ? aggregate : layout_.member(aggregate, index));
  }

  void check_atomic() const {
    using enum Ordering;
    const MemoryAccess access = body_.access(value_);
    const Ordering ordering = access.ordering;
    if (op_ == Op::fence) return require(ordering >= acquire, "must acquire or release");
    if (op_ == Op::load || op_ == Op::store) {
      if (ordering == none) return;
      const Ordering wrong_way = op_ == Op::load ? release : acquire;
      require(ordering != wrong_way && ordering != acq_rel, "cannot have this ordering");
    } else {
      require(ordering >= monotonic, "must be monotonic or stronger");
    }
    require(!shared_.is_aggregate(), "cannot be atomic on an aggregate");
    const unsigned bits = layout_.scalar_bits(shared_) * shared_.lanes();
    require(bits >= 8 && std::has_single_bit(bits),
            "needs a size of 1, 2, 4, 8 or more bytes to be atomic");

    if (op_ == Op::cmpxchg) {
      const Ordering failure = access.failure_ordering;
      require(failure == monotonic || failure == acquire || failure == seq_cst,
              "must be monotonic, acquire or seq_cst when it fails");
      require(!type_.is_float() && !type_.is_vector(), "works on an integer or a pointer");
    } else if (op_ == Op::atomicrmw && access.atomic_op != AtomicOp::xchg) {
      const bool is_float =
          access.atomic_op >= AtomicOp::fadd && access.atomic_op <= AtomicOp::fminimum;
      if (is_float && !type_.is_float()) fail_operand(1, describe('F'));
      if (!is_float && (!type_.is_integer() || type_.is_vector())) fail_operand(1, describe('n'));
    }
  }

  void check_arguments(const Signature& signature) const {
    const size_t count = operands_.size() - 1;
    const size_t fixed = signature.parameters.size();
    if (count < fixed || (count > fixed && !signature.variadic)) {
      fail(location(), "this call has {} arguments, but the function takes {}", count, fixed);
    }
    for (size_t i = 0; i < fixed; ++i) {
      const Type wanted = signature.parameters[i].type;
      if (operand_type(i + 1) == wanted) continue;
      fail(location(), "argument {} is {}, but the function takes {}", i + 1,
           layout_.name_of(operand_type(i + 1)), layout_.name_of(wanted));
    }
    expect_result(signature.result.type);
  }

  void check_call() {
    require(!operands_.empty() && matches('p', operands_[0]), "needs a pointer to a function");
    const Signature& signature = module_.signatures[body_.imm(value_)];
    check_arguments(signature);
    bool calls_kernel = signature.convention == CallingConvention::kernel;
    // LLVM leaves a mismatch undefined; refusing it is kinder than wrong code. On the host, Fortran
    // programs count on it.
    if (body_.op(operands_[0]) == Op::global_address && !module_.is_for_host()) {
      const Global& callee = module_.globals[body_.global(operands_[0])];
      if (!callee.function)
        fail(location(), "'@{}' is a variable, so it cannot be called", callee.name);
      check_arguments(callee.function->signature);
      calls_kernel |= callee.function->is_kernel();
    }
    if (calls_kernel) fail(location(), "a kernel cannot be called; move its body to a function");
  }

  void check_switch() {
    require(!operands_.empty() && matches('n', operands_[0]), "needs an integer");
    expect_all_operands(operand_type(0));
    // Small cases are interned, and wide ones are told apart by their bytes.
    std::vector<Value> cases(operands_.begin() + 1, operands_.end());
    for (const Value v : cases) {
      const Op form = body_.op(v);
      require(form == Op::constant || form == Op::zero || form == Op::data,
              "needs numbers for its cases");
    }
    const auto is_less = [this](Value a, Value b) {
      if (body_.op(a) != body_.op(b)) return body_.op(a) < body_.op(b);
      if (body_.op(a) != Op::data) return a.id < b.id;
      return std::ranges::lexicographical_compare(body_.bytes(a), body_.bytes(b));
    };
    std::ranges::sort(cases, is_less);
    require(std::ranges::adjacent_find(cases, std::not_fn(is_less)) == cases.end(),
            "has a case twice");
  }

  const Module& module_;
  const Layout& layout_;
  const Body& body_;
  Value value_;
  Op op_;
  Type type_;
  std::span<const Value> operands_;
  Type shared_;  // What the pattern's repeated letter stands for.
};

}  // namespace

void check_types(const Module& module, const Body& body, Value value, Type result) {
  Checker(module, body, value).check(result);
}

}  // namespace wk::ir
