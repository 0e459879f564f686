#include "fir/ops.h"

namespace wk::fir {
namespace {

using enum Code;
using ir::Op;
using Text = std::string_view;

constexpr Version kOld = Version::of_2020;
constexpr Version kNew = Version::current;
constexpr Version kBoth = Version::both;

constexpr Text kSimple = "$0 attr-dict : signature";
constexpr Text kPair = "$0 , $1 attr-dict : signature";
constexpr Text kTyped = "$0 attr-dict : type$0";
constexpr Text kOfType = "result-types attr-dict";
constexpr Text kReturn = "attr-dict (? $0 : type$0 )?";
constexpr Text kUnary = "$0 fastmath<>fastmath attr-dict : type$0";
constexpr Text kBinary =
    "$0 , $1 exact?isExact overflow<>overflowFlags fastmath<>fastmath attr-dict : type$0";
constexpr Text kPower = "$0 , $1 fastmath<>fastmath attr-dict : operand-types";
constexpr Text kCompare = "&predicate , $0 , $1 fastmath<>fastmath attr-dict : type$0";
constexpr Text kChoose = "$0 , $1 , $2 attr-dict : result-types";
constexpr Text kCall =
    "&callee proc_attrs<>procedure_attrs fastmath<>fastmath attr-dict : &call-types";
constexpr Text kCases = "$0 : type$0 &cases attr-dict";
constexpr Text kCondBr = "$0 (? weights ( #branch_weights ) )? , successor , successor attr-dict";
constexpr Text kModule = "(? @sym_name )? attributes region";
constexpr Text kFunction =
    "private?private public?public nested?nested @sym_name function attributes (? region )?";
constexpr Text kAllocation = "!in_type (? ( $0 : type$0 ) )? (? , $1 )? attr-dict";
constexpr Text kMember = "~field_id , !on_type (? ( $0 : type$0 ) )? attr-dict";
constexpr Text kElement = "$0 , $1 (? typeparams $2 )? attr-dict : signature";
constexpr Text kDeclare =
    "$0 (? ( $1 ) )? (? typeparams $2 )? (? dummy_scope $3 (? arg =dummy_arg_no )? )? "
    "(? storage ( $4 [ =storage_offset ] ) )? attr-dict : signature";
constexpr Text kIntrinsic = "( $0 ) attr-dict : signature";
constexpr Text kTransfer = "( $0 , $1 , $2 ) attr-dict : signature";

constexpr OpRow on_integers(Version version, Text name, Op op) {
  return {arithmetic, version, name, "integer same", "same", kBinary, op};
}
constexpr OpRow on_integer(Text name, Op op) {
  return {arithmetic, kNew, name, "integer", "same", kUnary, op};
}
constexpr OpRow on_reals(Version version, Text name, Op op) {
  return {arithmetic, version, name, "real same", "same", kBinary, op};
}
constexpr OpRow on_real(Version version, Text name, Op op) {
  return {arithmetic, version, name, "real", "same", kUnary, op};
}
constexpr OpRow on_real(Code code, Text name, Text function) {
  return {code, kNew, name, "real", "same", kUnary, Op::call, function};
}
constexpr OpRow on_complexes(Version version, Text name, Op op) {
  return {complex_arithmetic, version, name, "complex same", "same", kBinary, op};
}
constexpr OpRow on_complex(Text name, Text function) {
  return {library, kNew, name, "complex", "same", kUnary, Op::call, function};
}
constexpr OpRow converts(Version version, Text name, Text from, Text to, Op op) {
  constexpr Text kSyntax =
      "$0 overflow<>overflowFlags fastmath<>fastmath attr-dict : type$0 to result-types";
  return {cast, version, name, from, to, kSyntax, op};
}

constexpr OpRow kTable[] = {
    // Modules, functions and data.
    {module, kBoth, "module", "", "", kModule},
    {module, kNew, "builtin.module", "", "", kModule},
    {end, kOld, "module_terminator", "", "", ""},
    {func, kNew, "func.func", "", "", kFunction},
    {func, kOld, "func", "", "", kFunction},
    {global, kBoth, "fir.global", "", "",
     "&linkage @sym_name (? ( #initVal ) )? attr-dict constant?constant target?target : !type "
     "(? region )?"},
    {has_value, kBoth, "fir.has_value", "any", "", kTyped},
    {global_len, kBoth, "fir.global_len", "", "", "~lenparam , #intval"},
    {dispatch_table, kOld, "fir.dispatch_table", "", "", "@sym_name (? region )?"},
    {type_info, kNew, "fir.type_info", "", "",
     "@sym_name abstract?abstract noinit?no_init nodestroy?no_destroy nofinal?no_final "
     "(? extends !parent_type )? attr-dict : !type (? dispatch_table region )? "
     "(? component_info region )?"},
    {dt_entry, kBoth, "fir.dt_entry", "", "", "\"method , @proc deferred?deferred"},
    {note, kNew, "fir.dt_component", "", "",
     "\"name (? lbs #lower_bounds )? (? init @init_val )? attr-dict"},
    {note, kNew, "fir.use_stmt", "", "",
     "\"module_name (? only_symbols [ #only_symbols ] )? (? renames [ #renames ] )? attr-dict"},
    {end, kBoth, "fir.end", "", "", ""},
    {local, kNew, "fir.local", "", "",
     "{ type = ~locality_specifier_type } @sym_name : !type (? init region )? (? copy region )? "
     "(? dealloc region )? attr-dict"},
    {declare_reduction, kNew, "fir.declare_reduction", "", "",
     "@sym_name : !type attributes (? alloc region )? init region combiner region "
     "(? atomic region )? (? cleanup region )? (? data_ptr_ptr region )?"},
    {yield, kNew, "fir.yield", "any*", "", "(? ( $0 : type$0 ) )? attr-dict"},

    // OpenMP's atomic construct.
    {atomic_read, kNew, "omp.atomic.read", "address address", "",
     "$0 = $1 (? hint ( ~hint ) )? (? memory_order ( ~memory_order ) )? : type$0 , type$1 , "
     "!element_type attr-dict"},
    {atomic_write, kNew, "omp.atomic.write", "address any", "",
     "$0 = $1 (? hint ( ~hint ) )? (? memory_order ( ~memory_order ) )? : type$0 , type$1 "
     "attr-dict"},
    {atomic_update, kNew, "omp.atomic.update", "address", "",
     "(? hint ( ~hint ) )? (? memory_order ( ~memory_order ) )? $0 : type$0 region attr-dict"},
    {atomic_capture, kNew, "omp.atomic.capture", "", "",
     "(? hint ( ~hint ) )? (? memory_order ( ~memory_order ) )? region attr-dict"},
    {atomic_yield, kNew, "omp.yield", "any", "", "( $0 : type$0 ) attr-dict"},
    {end, kNew, "omp.terminator", "", "", "attr-dict"},

    // Control.
    {ret, kBoth, "return", "any*", "", kReturn},
    {ret, kNew, "func.return", "any*", "", kReturn},
    {ret, kNew, "llvm.return", "any*", "", kReturn},
    {br, kNew, "cf.br", "", "", "successor attr-dict"},
    {br, kOld, "br", "", "", "successor attr-dict"},
    {cond_br, kNew, "cf.cond_br", "i1", "", kCondBr},
    {cond_br, kOld, "cond_br", "i1", "", kCondBr},
    {select, kBoth, "fir.select", "integer any*", "", kCases},
    {select, kBoth, "fir.select_rank", "integer any*", "", kCases},
    {select_case, kBoth, "fir.select_case", "selector same*", "", kCases},
    {select_type, kBoth, "fir.select_type", "box any*", "", kCases},
    {unreachable, kBoth, "fir.unreachable", "", "", "attr-dict"},
    {result, kBoth, "fir.result", "any*", "", "(? $0 : type$0 )? attr-dict"},
    {do_loop, kBoth, "fir.do_loop", "index index index any* any*", "any*",
     "&induction to $1 step $2 unordered?unordered &reductions &carried attributes region"},
    {iterate_while, kBoth, "fir.iterate_while", "index index index i1 any*", "any*",
     "( &induction to $1 step $2 ) and ( &go-on ) &carried attributes region"},
    {conditional, kBoth, "fir.if", "i1", "any*",
     "$0 (? weights ( #region_weights ) )? &results region (? else region )? attr-dict"},
    {do_concurrent, kNew, "fir.do_concurrent", "", "", "region attr-dict"},
    {do_concurrent_loop, kNew, "fir.do_concurrent.loop", "index* index* index* any* any*", "",
     "&indices = ( $0 ) to ( $1 ) step ( $2 ) &localities region attr-dict"},
    {call, kBoth, "fir.call", "any*", "any*", kCall},
    {call, kBoth, "call", "any*", "any*", kCall},
    {call, kNew, "func.call", "any*", "any*", kCall},
    {call, kNew, "func.call_indirect", "any*", "any*", kCall},
    {call, kBoth, "call_indirect", "any*", "any*", kCall},
    {dispatch, kNew, "fir.dispatch", "class any*", "any*",
     "\"method ( $0 : type$0 ) (? ( $1 : type$1 ) )? (? -> result-types )? "
     "proc_attrs<>procedure_attrs attr-dict"},
    {dispatch_2020, kOld, "fir.dispatch", "any*", "any*", "\"method ( $0 ) attr-dict : signature"},
    {save_result, kNew, "fir.save_result", "saved address shape? integer*", "",
     "$0 to $1 (? ( $2 ) )? (? typeparams $3 )? attr-dict : operand-types"},

    // Memory.
    {Code::alloca, kBoth, "fir.alloca", "integer* integer*", "address", kAllocation},
    {allocmem, kBoth, "fir.allocmem", "integer* integer*", "heap", kAllocation},
    {freemem, kBoth, "fir.freemem", "heap", "", kTyped},
    {load, kBoth, "fir.load", "address", "any", kTyped},
    {store, kBoth, "fir.store", "any address", "", "$0 to $1 attr-dict : type$1"},
    {copy, kNew, "fir.copy", "address address", "",
     "$0 to $1 no_overlap?no_overlap attr-dict : operand-types"},
    {char_convert, kNew, "fir.char_convert", "address integer address", "",
     "$0 for $1 to $2 attr-dict : operand-types"},
    {address_of, kBoth, "fir.address_of", "", "pointer", "( @symbol ) attr-dict : result-types"},
    {declare, kNew, "fir.declare", "memory bounds? integer* any? address?", "same", kDeclare},
    {unsupported, kNew, "hlfir.declare", "any bounds? integer* any? address?", "any any", kDeclare},
    {note, kNew, "fir.dummy_scope", "", "scope", "attr-dict : result-types"},
    {note, kNew, "fir.prefetch", "address", "", kTyped},
    {volatile_cast, kNew, "fir.volatile_cast", "memory", "memory", kSimple},
    {transfer, kNew, "llvm.intr.memcpy", "pointer pointer integer", "", kTransfer, Op::memcpy},
    {transfer, kNew, "llvm.intr.memmove", "pointer pointer integer", "", kTransfer, Op::memmove},
    {transfer, kNew, "llvm.intr.memset", "pointer integer integer", "", kTransfer, Op::memset},
    {stack_save, kNew, "llvm.intr.stacksave", "", "pointer", "attr-dict : result-types"},
    {stack_restore, kNew, "llvm.intr.stackrestore", "pointer", "", kTyped},

    // Descriptors.
    {embox, kNew, "fir.embox", "address shape? slice? integer* box?", "box",
     "$0 (? ( $1 ) )? (? [ $2 ] )? (? typeparams $3 )? (? source_box $4 )? (? map #accessMap )? "
     "attr-dict : signature"},
    {embox_2020, kOld, "fir.embox", "address integer* dims?", "box",
     "$0 (? ( $1 ) )? (? , $2 )? (? [ #accessMap ] )? attr-dict : signature"},
    {rebox, kNew, "fir.rebox", "box bounds? slice?", "box",
     "$0 (? ( $1 ) )? (? [ $2 ] )? attr-dict : signature"},
    {rebox_assumed_rank, kNew, "fir.rebox_assumed_rank", "memory", "box",
     "$0 lbs ~lbs_modifier attr-dict : signature"},
    {pack_array, kNew, "fir.pack_array", "box integer*", "same",
     "$0 stack?stack heap?heap innermost?innermost whole?whole no_copy?no_copy "
     "(? constraints #constraints )? heuristics<>heuristics (? typeparams $1 )? "
     "(? is_safe #is_safe )? attr-dict : signature"},
    {unpack_array, kNew, "fir.unpack_array", "box same", "",
     "$0 to $1 stack?stack heap?heap no_copy?no_copy (? is_safe #is_safe )? attr-dict : type$1"},
    {gendims, kOld, "fir.gendims", "integer*", "dims", kSimple},
    {unbox, kOld, "fir.unbox", "box", "address integer integer tdesc integer dims", kSimple},
    {box_addr, kBoth, "fir.box_addr", "any-box", "pointer", kSimple},
    {box_dims, kBoth, "fir.box_dims", "box integer", "integer integer integer", kPair},
    {box_elesize, kBoth, "fir.box_elesize", "box", "integer", kSimple},
    {box_rank, kBoth, "fir.box_rank", "memory", "integer", kSimple},
    {box_typecode, kNew, "fir.box_typecode", "box", "integer", kSimple},
    {box_tdesc, kBoth, "fir.box_tdesc", "box", "tdesc", kSimple},
    {box_isalloc, kBoth, "fir.box_isalloc", "box", "i1", kSimple},
    {box_isptr, kBoth, "fir.box_isptr", "box", "i1", kSimple},
    {box_isarray, kBoth, "fir.box_isarray", "box", "i1", kSimple},
    {box_offset, kNew, "fir.box_offset", "address", "address", "$0 ~field attr-dict : signature"},
    {box_total_elements, kNew, "fir.box_total_elements", "box", "integer", kSimple},
    {is_assumed_size, kNew, "fir.is_assumed_size", "box", "i1", kSimple},
    {is_contiguous_box, kNew, "fir.is_contiguous_box", "box", "i1",
     "$0 innermost?innermost whole?whole attr-dict : signature"},
    {zero, kNew, "fir.absent", "", "optional", kOfType},
    {is_present, kNew, "fir.is_present", "optional", "i1", kSimple},
    {type_desc, kNew, "fir.type_desc", "", "tdesc", "!in_type attr-dict"},
    {type_desc, kOld, "fir.gentypedesc", "", "tdesc", "!in_type attr-dict"},
    {emboxchar, kBoth, "fir.emboxchar", "address integer", "boxchar", kPair},
    {unpair, kBoth, "fir.unboxchar", "boxchar", "address integer", kSimple},
    {second_of_pair, kBoth, "fir.boxchar_len", "boxchar", "integer", kSimple},
    {emboxproc, kNew, "fir.emboxproc", "function address?", "boxproc",
     "$0 (? , $1 )? attr-dict : signature"},
    {emboxproc_2020, kOld, "fir.emboxproc", "address?", "boxproc",
     "@funcname (? , $0 )? attr-dict : ( !function_type (? , type$0 )? ) -> result-types"},
    {unpair, kBoth, "fir.unboxproc", "boxproc", "function address", kSimple},
    {second_of_pair, kBoth, "fir.boxproc_host", "boxproc", "address", kSimple},

    // Arrays and aggregates.
    {shape, kNew, "fir.shape", "integer*", "shape", kSimple},
    {shape, kNew, "fir.shape_shift", "integer*", "shape", kSimple},
    {shape, kNew, "fir.shift", "integer*", "bounds", kSimple},
    {slice, kNew, "fir.slice", "integer* coordinate* integer*", "slice",
     "$0 (? path $1 )? (? substr $2 )? attr-dict : signature"},
    {field_index, kBoth, "fir.field_index", "integer*", "coordinate", kMember},
    {len_param_index, kBoth, "fir.len_param_index", "integer*", "coordinate", kMember},
    {array_coor, kNew, "fir.array_coor", "memory bounds? slice? coordinate* integer*", "address",
     "$0 (? ( $1 ) )? (? [ $2 ] )? $3 (? typeparams $4 )? attr-dict : signature"},
    {coordinate_of, kBoth, "fir.coordinate_of", "memory coordinate*", "address", "$0 &coordinates"},
    {extract_value, kNew, "fir.extract_value", "composite", "any",
     "$0 , #coor attr-dict : signature"},
    {extract_value, kOld, "fir.extract_value", "composite coordinate*", "any", kPair},
    {insert_value, kNew, "fir.insert_value", "composite any", "same",
     "$0 , $1 , #coor attr-dict : signature"},
    {insert_value, kOld, "fir.insert_value", "composite any coordinate*", "same",
     "$0 , $1 , $2 attr-dict : signature"},
    {insert_on_range, kNew, "fir.insert_on_range", "array any", "same",
     "$0 , $1 &range attr-dict : signature"},
    {array_load, kNew, "fir.array_load", "memory bounds? slice? integer*", "array",
     "$0 (? ( $1 ) )? (? [ $2 ] )? (? typeparams $3 )? attr-dict : signature"},
    {array_element, kNew, "fir.array_fetch", "array coordinate* integer*", "any", kElement},
    {array_element, kNew, "fir.array_access", "array coordinate* integer*", "address", kElement},
    {array_element, kNew, "fir.array_modify", "array coordinate* integer*", "address same",
     kElement},
    {array_update, kNew, "fir.array_update", "array any coordinate* integer*", "same",
     "$0 , $1 , $2 (? typeparams $3 )? attr-dict : signature"},
    {unsupported, kNew, "fir.array_amend", "array address", "same", kPair},
    {array_merge_store, kNew, "fir.array_merge_store", "array array memory slice? integer*", "",
     "$0 , $1 to $2 (? [ $3 ] )? (? typeparams $4 )? attr-dict : operand-types"},

    // Constants and conversions.
    {constant, kNew, "arith.constant", "", "any", "attr-dict &literal"},
    {constant, kBoth, "constant", "", "any", "attr-dict &literal"},
    {constant, kNew, "func.constant", "", "function", "attr-dict &literal"},
    {constant, kNew, "llvm.mlir.constant", "", "any", "( #value ) attr-dict : result-types"},
    {constant_real, kOld, "fir.constf", "", "real", "( #constant ) attr-dict : result-types"},
    {constant_complex, kOld, "fir.constc", "", "complex",
     "( #real , #imaginary ) attr-dict : result-types"},
    {string_lit, kNew, "fir.string_lit", "", "any", "#value ( =size ) attr-dict : result-types"},
    {string_lit, kOld, "fir.string_lit", "", "any", "#value ( =size ) attr-dict : !element"},
    {undefined, kBoth, "fir.undefined", "", "any", kOfType},
    {zero, kNew, "fir.zero_bits", "", "any", kOfType},
    {zero, kNew, "llvm.mlir.zero", "", "any", "attr-dict : result-types"},
    {assumed_size_extent, kNew, "fir.assumed_size_extent", "", "index", "attr-dict : result-types"},
    {is_assumed_size_extent, kNew, "fir.is_assumed_size_extent", "integer", "i1", kSimple},
    {identity, kBoth, "fir.no_reassoc", "any", "same", kTyped},
    {convert, kBoth, "fir.convert", "any", "any", kSimple},
    converts(kNew, "arith.extsi", "integer", "integer", Op::sext),
    converts(kNew, "arith.extui", "integer", "integer", Op::zext),
    converts(kNew, "arith.trunci", "integer", "integer", Op::trunc),
    converts(kNew, "arith.index_cast", "integer", "integer", Op::sext),
    converts(kNew, "arith.index_castui", "integer", "integer", Op::zext),
    converts(kNew, "arith.extf", "real", "real", Op::fpext),
    converts(kNew, "arith.truncf", "real", "real", Op::fptrunc),
    converts(kNew, "arith.sitofp", "integer", "real", Op::sitofp),
    converts(kNew, "arith.uitofp", "integer", "real", Op::uitofp),
    converts(kNew, "arith.fptosi", "real", "integer", Op::fptosi),
    converts(kNew, "arith.fptoui", "real", "integer", Op::fptoui),
    converts(kNew, "arith.bitcast", "scalar", "scalar", Op::bitcast),
    converts(kNew, "llvm.bitcast", "scalar", "scalar", Op::bitcast),
    converts(kOld, "sexti", "integer", "integer", Op::sext),
    converts(kOld, "zexti", "integer", "integer", Op::zext),
    converts(kOld, "trunci", "integer", "integer", Op::trunc),
    converts(kOld, "index_cast", "integer", "integer", Op::sext),
    converts(kOld, "fpext", "real", "real", Op::fpext),
    converts(kOld, "fptrunc", "real", "real", Op::fptrunc),
    converts(kOld, "sitofp", "integer", "real", Op::sitofp),
    converts(kOld, "uitofp", "integer", "real", Op::uitofp),
    converts(kOld, "fptosi", "real", "integer", Op::fptosi),
    converts(kOld, "fptoui", "real", "integer", Op::fptoui),

    // Comparisons.
    {compare, kNew, "arith.cmpi", "integer same", "i1", kCompare, Op::icmp},
    {compare, kNew, "arith.cmpf", "real same", "i1", kCompare, Op::fcmp},
    {compare, kOld, "cmpi", "integer same", "i1", kCompare, Op::icmp},
    {compare, kOld, "cmpf", "real same", "i1", kCompare, Op::fcmp},
    {compare, kOld, "fir.cmpf", "real same", "i1", kCompare, Op::fcmp},
    {compare, kBoth, "fir.cmpc", "complex same", "i1", kCompare, Op::fcmp},
    {choose, kNew, "arith.select", "i1 any any", "any", kChoose},
    {choose, kOld, "select", "i1 any any", "any", kChoose},
    {is_fpclass, kNew, "llvm.intr.is.fpclass", "real", "i1", kIntrinsic},

    // Integers.
    on_integers(kNew, "arith.addi", Op::add),
    on_integers(kNew, "arith.subi", Op::sub),
    on_integers(kNew, "arith.muli", Op::mul),
    on_integers(kNew, "arith.divsi", Op::sdiv),
    on_integers(kNew, "arith.divui", Op::udiv),
    on_integers(kNew, "arith.remsi", Op::srem),
    on_integers(kNew, "arith.remui", Op::urem),
    on_integers(kNew, "arith.andi", Op::bit_and),
    on_integers(kNew, "arith.ori", Op::bit_or),
    on_integers(kNew, "arith.xori", Op::bit_xor),
    on_integers(kNew, "arith.shli", Op::shl),
    on_integers(kNew, "arith.shrsi", Op::ashr),
    on_integers(kNew, "arith.shrui", Op::lshr),
    on_integers(kNew, "arith.maxsi", Op::smax),
    on_integers(kNew, "arith.minsi", Op::smin),
    on_integers(kNew, "arith.maxui", Op::umax),
    on_integers(kNew, "arith.minui", Op::umin),
    on_integers(kOld, "addi", Op::add),
    on_integers(kOld, "subi", Op::sub),
    on_integers(kOld, "muli", Op::mul),
    on_integers(kOld, "divi_signed", Op::sdiv),
    on_integers(kOld, "divi_unsigned", Op::udiv),
    on_integers(kOld, "remi_signed", Op::srem),
    on_integers(kOld, "remi_unsigned", Op::urem),
    on_integers(kOld, "and", Op::bit_and),
    on_integers(kOld, "or", Op::bit_or),
    on_integers(kOld, "xor", Op::bit_xor),
    on_integers(kOld, "shift_left", Op::shl),
    on_integers(kOld, "shift_right_signed", Op::ashr),
    on_integers(kOld, "shift_right_unsigned", Op::lshr),
    on_integer("math.absi", Op::abs),
    on_integer("math.ctlz", Op::ctlz),
    on_integer("math.cttz", Op::cttz),
    on_integer("math.ctpop", Op::ctpop),
    {integer_power, kNew, "math.ipowi", "integer same", "same", kBinary},

    // Reals.
    on_reals(kNew, "arith.addf", Op::fadd),
    on_reals(kNew, "arith.subf", Op::fsub),
    on_reals(kNew, "arith.mulf", Op::fmul),
    on_reals(kNew, "arith.divf", Op::fdiv),
    on_reals(kNew, "arith.remf", Op::frem),
    on_reals(kNew, "arith.maxnumf", Op::maxnum),
    on_reals(kNew, "arith.minnumf", Op::minnum),
    on_reals(kNew, "arith.maximumf", Op::maximum),
    on_reals(kNew, "arith.minimumf", Op::minimum),
    on_real(kNew, "arith.negf", Op::fneg),
    on_reals(kOld, "fir.addf", Op::fadd),
    on_reals(kOld, "fir.subf", Op::fsub),
    on_reals(kOld, "fir.mulf", Op::fmul),
    on_reals(kOld, "fir.divf", Op::fdiv),
    on_reals(kOld, "fir.modf", Op::frem),
    on_real(kOld, "fir.negf", Op::fneg),
    on_reals(kOld, "addf", Op::fadd),
    on_reals(kOld, "subf", Op::fsub),
    on_reals(kOld, "mulf", Op::fmul),
    on_reals(kOld, "divf", Op::fdiv),
    on_reals(kOld, "remf", Op::frem),
    on_reals(kOld, "copysign", Op::copysign),
    on_real(kOld, "negf", Op::fneg),
    on_real(kOld, "absf", Op::fabs),
    on_real(kOld, "ceilf", Op::ceil),
    on_real(kOld, "floorf", Op::floor),
    on_real(kOld, "sqrt", Op::sqrt),
    on_real(kOld, "exp", Op::exp),
    on_real(kOld, "log", Op::log),
    on_real(kOld, "log10", Op::log10),
    on_real(kOld, "sin", Op::sin),
    on_real(kOld, "cos", Op::cos),
    on_real(kNew, "math.absf", Op::fabs),
    on_real(kNew, "math.ceil", Op::ceil),
    on_real(kNew, "math.floor", Op::floor),
    on_real(kNew, "math.round", Op::round),
    on_real(kNew, "math.trunc", Op::ftrunc),
    on_real(kNew, "math.sqrt", Op::sqrt),
    on_real(kNew, "math.exp", Op::exp),
    on_real(kNew, "math.exp2", Op::exp2),
    on_real(kNew, "math.log", Op::log),
    on_real(kNew, "math.log2", Op::log2),
    on_real(kNew, "math.log10", Op::log10),
    on_real(kNew, "math.sin", Op::sin),
    on_real(kNew, "math.cos", Op::cos),
    on_reals(kNew, "math.powf", Op::pow),
    on_reals(kNew, "math.copysign", Op::copysign),
    {arithmetic, kNew, "math.fma", "real same same", "same",
     "$0 , $1 , $2 fastmath<>fastmath attr-dict : type$0", Op::fma},
    {arithmetic, kNew, "llvm.intr.round", "real", "same", kIntrinsic, Op::round},
    {integer_power, kNew, "math.fpowi", "real integer", "same", kPower},
    on_real(intrinsic, "math.roundeven", "roundeven"),
    on_real(intrinsic, "math.tan", "tan"),
    on_real(intrinsic, "math.asin", "asin"),
    on_real(intrinsic, "math.acos", "acos"),
    on_real(intrinsic, "math.atan", "atan"),
    on_real(intrinsic, "math.sinh", "sinh"),
    on_real(intrinsic, "math.cosh", "cosh"),
    on_real(intrinsic, "math.tanh", "tanh"),
    {intrinsic, kNew, "math.atan2", "real same", "same", kBinary, Op::call, "atan2"},
    on_real(library, "math.asinh", "asinh"),
    on_real(library, "math.acosh", "acosh"),
    on_real(library, "math.atanh", "atanh"),
    on_real(library, "math.cbrt", "cbrt"),
    on_real(library, "math.erf", "erf"),
    on_real(library, "math.erfc", "erfc"),
    on_real(library, "math.expm1", "expm1"),
    on_real(library, "math.log1p", "log1p"),

    // Complex numbers.
    on_complexes(kBoth, "fir.addc", Op::fadd),
    on_complexes(kBoth, "fir.subc", Op::fsub),
    on_complexes(kBoth, "fir.mulc", Op::fmul),
    on_complexes(kBoth, "fir.divc", Op::fdiv),
    {complex_arithmetic, kBoth, "fir.negc", "complex", "same", kUnary, Op::fneg},
    on_complexes(kNew, "complex.add", Op::fadd),
    on_complexes(kNew, "complex.sub", Op::fsub),
    on_complexes(kNew, "complex.mul", Op::fmul),
    on_complexes(kNew, "complex.div", Op::fdiv),
    {complex_arithmetic, kNew, "complex.neg", "complex", "same", kUnary, Op::fneg},
    {complex_power, kNew, "complex.powi", "complex integer", "same", kPower},
    {library, kNew, "complex.pow", "complex same", "same", kBinary, Op::call, "cpow"},
    {library, kNew, "complex.abs", "complex", "real", kUnary, Op::call, "cabs"},
    on_complex("complex.sqrt", "csqrt"),
    on_complex("complex.exp", "cexp"),
    on_complex("complex.log", "clog"),
    on_complex("complex.sin", "csin"),
    on_complex("complex.cos", "ccos"),
    on_complex("complex.tan", "ctan"),
    on_complex("complex.tanh", "ctanh"),
};

}  // namespace

constinit const std::span<const OpRow> kOps = kTable;

}  // namespace wk::fir
