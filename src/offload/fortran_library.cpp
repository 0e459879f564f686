#include "offload/fortran_library.h"

#include <algorithm>

#include "offload/procedure.h"

namespace wk::offload {
namespace {

// Each takes the ranks of its arrays, a byte each, in place of the source line. As constants they
// let the loops unroll, and the descriptors then leave memory.
constexpr std::string_view kFortranRuntime = R"(
%dimension = type {i64, i64, i64}
%descriptor = type {ptr, i64, i32, i8, i8, i8, i8, [0 x %dimension]}
declare void @"wavekiln.failure: an assignment would have to allocate, or its shapes differ"()
declare void @"wavekiln.failure: the sides of an assignment overlap and have different strides"()
declare void @"wavekiln.refusal: it copies an array of records, strings or bytes"()
declare void @"wavekiln.refusal: it uses TRANSFER on arrays"()

define internal i64 @member(ptr %array, i64 %dimension, i64 %which) {
  %triple = getelementptr %descriptor, ptr %array, i32 0, i32 7, i64 %dimension
  %field = getelementptr i64, ptr %triple, i64 %which
  %value = load i64, ptr %field
  ret i64 %value
}

; The address of the element at a position in array element order.
define internal ptr @element(ptr %array, i64 %rank, i64 %position) {
entry:
  %base = load ptr, ptr %array
  br label %head
head:
  %k = phi i64 [0, %entry], [%next, %body]
  %rest = phi i64 [%position, %entry], [%quotient, %body]
  %offset = phi i64 [0, %entry], [%sum, %body]
  %goes_on = icmp ult i64 %k, %rank
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %k, 1
  %extent = call i64 @member(ptr %array, i64 %k, i64 1)
  %stride = call i64 @member(ptr %array, i64 %k, i64 2)
  %quotient = udiv i64 %rest, %extent
  %remainder = urem i64 %rest, %extent
  %is_last = icmp eq i64 %next, %rank
  %subscript = select i1 %is_last, i64 %rest, i64 %remainder
  %step = mul i64 %subscript, %stride
  %sum = add i64 %offset, %step
  br label %head
done:
  %address = getelementptr i8, ptr %base, i64 %offset
  ret ptr %address
}

define i64 @_FortranASize(ptr %array, ptr %file, i32 %ranks) {
  %rank = zext i32 %ranks to i64
  %size = call i64 @size(ptr %array, i64 %rank)
  ret i64 %size
}

define internal i64 @size(ptr %array, i64 %rank) {
entry:
  br label %head
head:
  %k = phi i64 [0, %entry], [%next, %body]
  %size = phi i64 [1, %entry], [%product, %body]
  %goes_on = icmp ult i64 %k, %rank
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %k, 1
  %extent = call i64 @member(ptr %array, i64 %k, i64 1)
  %product = mul i64 %size, %extent
  br label %head
done:
  ret i64 %size
}

define internal i1 @have_same(ptr %one, ptr %other, i64 %rank, i64 %which) {
entry:
  br label %head
head:
  %k = phi i64 [0, %entry], [%next, %body]
  %are_same = phi i1 [true, %entry], [%still, %body]
  %goes_on = icmp ult i64 %k, %rank
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %k, 1
  %first = call i64 @member(ptr %one, i64 %k, i64 %which)
  %second = call i64 @member(ptr %other, i64 %k, i64 %which)
  %is_equal = icmp eq i64 %first, %second
  %still = and i1 %are_same, %is_equal
  br label %head
done:
  ret i1 %are_same
}

; Whether some element of one array is at the address of a later element of the other.
define internal i1 @meets_later(ptr %one, ptr %other, i64 %rank, i64 %size) {
entry:
  br label %head
head:
  %i = phi i64 [0, %entry], [%next_i, %inner]
  %next_i = add i64 %i, 1
  %has_more = icmp slt i64 %next_i, %size
  br i1 %has_more, label %row, label %no
row:
  %first = call ptr @element(ptr %one, i64 %rank, i64 %i)
  br label %inner
inner:
  %j = phi i64 [%next_i, %row], [%next_j, %compare]
  %goes_on = icmp slt i64 %j, %size
  br i1 %goes_on, label %compare, label %head
compare:
  %next_j = add i64 %j, 1
  %second = call ptr @element(ptr %other, i64 %rank, i64 %j)
  %is_same = icmp eq ptr %first, %second
  br i1 %is_same, label %yes, label %inner
yes:
  ret i1 true
no:
  ret i1 false
}

; With equal strides, one direction is safe whatever the overlap.
define void @_FortranAAssign(ptr %to, ptr %from, ptr %file, i32 %ranks) {
entry:
  %both = zext i32 %ranks to i64
  %rank = and i64 %both, 255
  %from_rank = lshr i64 %both, 8
  %base = load ptr, ptr %to
  %is_allocated = icmp ne ptr %base, null
  %has_shape = call i1 @have_same(ptr %to, ptr %from, i64 %from_rank, i64 1)
  %conforms = and i1 %is_allocated, %has_shape
  br i1 %conforms, label %direction, label %differ
differ:
  call void @"wavekiln.failure: an assignment would have to allocate, or its shapes differ"()
  unreachable
direction:
  %size = call i64 @size(ptr %to, i64 %rank)
  %last = sub i64 %size, 1
  %is_alike = call i1 @have_same(ptr %to, ptr %from, i64 %from_rank, i64 2)
  br i1 %is_alike, label %alike, label %unlike
alike:
  %source = load ptr, ptr %from
  %end = call ptr @element(ptr %to, i64 %rank, i64 %last)
  %is_ahead = icmp ugt ptr %base, %source
  %ascends = icmp ugt ptr %end, %base
  %alike_backward = icmp eq i1 %is_ahead, %ascends
  br label %start
unlike:
  %unlike_backward = call i1 @meets_later(ptr %to, ptr %from, i64 %from_rank, i64 %size)
  br i1 %unlike_backward, label %reversed, label %start
reversed:
  %is_tangled = call i1 @meets_later(ptr %from, ptr %to, i64 %from_rank, i64 %size)
  br i1 %is_tangled, label %tangled, label %start
tangled:
  call void @"wavekiln.failure: the sides of an assignment overlap and have different strides"()
  unreachable
start:
  %is_backward = phi i1 [%alike_backward, %alike], [false, %unlike], [true, %reversed]
  call void @copy(ptr %to, ptr %from, i64 %rank, i64 %from_rank, i1 %is_backward)
  ret void
}

define internal void @copy(ptr %to, ptr %from, i64 %rank, i64 %from_rank, i1 %is_backward) {
  %code_field = getelementptr %descriptor, ptr %to, i32 0, i32 4
  %code = load i8, ptr %code_field
  %from_field = getelementptr %descriptor, ptr %from, i32 0, i32 4
  %from_code = load i8, ptr %from_field
  ; They are equal, but only one may be a constant.
  %to_is_plain = call i1 @is_made_of_words(i8 %code)
  %from_is_plain = call i1 @is_made_of_words(i8 %from_code)
  %is_plain = or i1 %to_is_plain, %from_is_plain
  br i1 %is_plain, label %start, label %refuse
refuse:
  call void @"wavekiln.refusal: it copies an array of records, strings or bytes"()
  ret void
start:
  %size = call i64 @size(ptr %to, i64 %rank)
  %last = sub i64 %size, 1
  %bytes_field = getelementptr %descriptor, ptr %to, i32 0, i32 1
  %bytes = load i64, ptr %bytes_field
  br label %head
head:
  %count = phi i64 [0, %start], [%next, %word]
  %goes_on = icmp slt i64 %count, %size
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %count, 1
  %mirrored = sub i64 %last, %count
  %position = select i1 %is_backward, i64 %mirrored, i64 %count
  %written = call ptr @element(ptr %to, i64 %rank, i64 %position)
  %read = call ptr @element(ptr %from, i64 %from_rank, i64 %position)
  br label %word
word:
  %at = phi i64 [0, %body], [%after, %word]
  %read_word = getelementptr i8, ptr %read, i64 %at
  %written_word = getelementptr i8, ptr %written, i64 %at
  %bits = load i32, ptr %read_word
  store i32 %bits, ptr %written_word
  %after = add i64 %at, 4
  %has_more = icmp ult i64 %after, %bytes
  br i1 %has_more, label %word, label %head
done:
  ret void
}

; Integers, logicals, reals and complex numbers with parts of 4 or 8 bytes, by their type codes.
define internal i1 @is_made_of_words(i8 %code) {
  switch i8 %code, label %no [i8 9, label %yes  i8 10, label %yes  i8 14, label %yes
                              i8 15, label %yes  i8 27, label %yes  i8 28, label %yes
                              i8 34, label %yes  i8 35, label %yes]
yes:
  ret i1 true
no:
  ret i1 false
}

define void @_FortranAAssignTemporary(ptr %to, ptr %from, ptr %file, i32 %ranks) {
  call void @_FortranAAssign(ptr %to, ptr %from, ptr %file, i32 %ranks)
  ret void
}

; A contiguous copy, for a dummy argument that needs one.
define void @_FortranACopyInAssign(ptr %copy, ptr %array, ptr %file, i32 %ranks) {
entry:
  %both = zext i32 %ranks to i64
  %rank = and i64 %both, 255
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %copy, ptr align 8 %array, i64 24, i1 false)
  %bytes_field = getelementptr %descriptor, ptr %array, i32 0, i32 1
  %element_bytes = load i64, ptr %bytes_field
  br label %head
head:
  %k = phi i64 [0, %entry], [%next, %body]
  %bytes = phi i64 [%element_bytes, %entry], [%product, %body]
  %goes_on = icmp ult i64 %k, %rank
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %k, 1
  %extent = call i64 @member(ptr %array, i64 %k, i64 1)
  %partial = insertvalue %dimension {i64 1, i64 0, i64 0}, i64 %extent, 1
  %triple = insertvalue %dimension %partial, i64 %bytes, 2
  %field = getelementptr %descriptor, ptr %copy, i32 0, i32 7, i64 %k
  store %dimension %triple, ptr %field
  %product = mul i64 %bytes, %extent
  br label %head
done:
  %storage = call ptr @malloc(i64 %bytes)
  store ptr %storage, ptr %copy
  call void @copy(ptr %copy, ptr %array, i64 %rank, i64 %rank, i1 false)
  ret void
}

define void @_FortranACopyOutAssign(ptr %array, ptr %copy, ptr %file, i32 %ranks) {
  %both = zext i32 %ranks to i64
  %rank = lshr i64 %both, 8
  %is_read_only = icmp eq ptr %array, null
  br i1 %is_read_only, label %done, label %write
write:
  call void @copy(ptr %array, ptr %copy, i64 %rank, i64 %rank, i1 false)
  br label %done
done:
  ret void
}

define void @_FortranATransfer(ptr %result, ptr %source, ptr %mold, ptr %file, i32 %ranks) {
  %are_scalars = icmp eq i32 %ranks, 0
  br i1 %are_scalars, label %scalars, label %refuse
refuse:
  call void @"wavekiln.refusal: it uses TRANSFER on arrays"()
  ret void
scalars:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %result, ptr align 8 %mold, i64 24, i1 false)
  %room_field = getelementptr %descriptor, ptr %mold, i32 0, i32 1
  %room = load i64, ptr %room_field
  %given_field = getelementptr %descriptor, ptr %source, i32 0, i32 1
  %given = load i64, ptr %given_field
  %bytes = call i64 @llvm.umin.i64(i64 %room, i64 %given)
  %storage = call ptr @malloc(i64 %room)
  store ptr %storage, ptr %result
  %data = load ptr, ptr %source
  call void @llvm.memcpy.p0.p0.i64(ptr %storage, ptr %data, i64 %bytes, i1 false)
  ret void
}

; The squares of singles cannot overflow in a double.
define float @_FortranANorm2_4(ptr %array, ptr %file, i32 %ranks, i32 %dim) {
entry:
  %rank = zext i32 %ranks to i64
  %size = call i64 @size(ptr %array, i64 %rank)
  br label %head
head:
  %i = phi i64 [0, %entry], [%next, %body]
  %sum = phi double [0.0, %entry], [%total, %body]
  %goes_on = icmp slt i64 %i, %size
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %i, 1
  %address = call ptr @element(ptr %array, i64 %rank, i64 %i)
  %single = load float, ptr %address
  %x = fpext float %single to double
  %square = fmul double %x, %x
  %total = fadd double %sum, %square
  br label %head
done:
  %root = call double @llvm.sqrt.f64(double %sum)
  %norm = fptrunc double %root to float
  ret float %norm
}

; The sum is kept relative to the largest element so far.
define double @_FortranANorm2_8(ptr %array, ptr %file, i32 %ranks, i32 %dim) {
entry:
  %rank = zext i32 %ranks to i64
  %size = call i64 @size(ptr %array, i64 %rank)
  br label %head
head:
  %i = phi i64 [0, %entry], [%next, %body]
  %scale = phi double [0.0, %entry], [%larger, %body]
  %sum = phi double [0.0, %entry], [%total, %body]
  %goes_on = icmp slt i64 %i, %size
  br i1 %goes_on, label %body, label %done
body:
  %next = add i64 %i, 1
  %address = call ptr @element(ptr %array, i64 %rank, i64 %i)
  %signed = load double, ptr %address
  %x = call double @llvm.fabs.f64(double %signed)
  %grows = fcmp ugt double %x, %scale
  %larger = select i1 %grows, double %x, double %scale
  %smaller = select i1 %grows, double %scale, double %x
  %quotient = fdiv double %smaller, %larger
  %are_equal = fcmp oeq double %smaller, %larger
  %ratio = select i1 %are_equal, double 1.0, double %quotient
  %square = fmul double %ratio, %ratio
  %rescaled = call double @llvm.fmuladd.f64(double %sum, double %square, double 1.0)
  %added = fadd double %sum, %square
  %total = select i1 %grows, double %rescaled, double %added
  br label %head
done:
  %root = call double @llvm.sqrt.f64(double %sum)
  %norm = fmul double %scale, %root
  ret double %norm
}

declare ptr @malloc(i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i64 @llvm.umin.i64(i64, i64)
declare double @llvm.sqrt.f64(double)
declare double @llvm.fabs.f64(double)
declare double @llvm.fmuladd.f64(double, double, double)
)";

constexpr int64_t kRankOffset = 20;
constexpr uint64_t kHeaderBytes = 24;
constexpr uint64_t kDimensionBytes = 24;

// Their first parameters are descriptors. The file and the line follow.
constexpr std::pair<std::string_view, unsigned> kDescriptorCounts[] = {
    {"_FortranAAssign", 2},       {"_FortranAAssignTemporary", 2}, {"_FortranASize", 1},
    {"_FortranACopyInAssign", 2}, {"_FortranACopyOutAssign", 2},   {"_FortranATransfer", 3},
    {"_FortranANorm2_4", 1},      {"_FortranANorm2_8", 1}};

// The storage of a descriptor has room for an addendum, which is smaller than a dimension.
Value rank_of(Emitter& emit, Value descriptor) {
  const ir::Body& body = emit.body();
  if (body.is_constant(descriptor, 0)) return emit.constant(ir::kI32, 0);
  if (body.op(descriptor) != Op::alloca || !emit.known(body.operand(descriptor, 0)))
    return emit.resize(emit.load(ir::kI8, emit.offset(descriptor, kRankOffset)), ir::kI32);
  const uint64_t bytes =
      body.allocation(descriptor).element_bytes * *emit.known(body.operand(descriptor, 0));
  return emit.constant(ir::kI32, (bytes - kHeaderBytes) / kDimensionBytes);
}

}  // namespace

std::string_view fortran_library_text() { return kFortranRuntime; }

void pass_ranks(ir::Module& module, ir::Function& function) {
  ir::Body& body = function.body;
  Emitter emit = Emitter::resume(module, function);
  for (uint32_t block = 0; block < body.block_count(); ++block) {
    for (const Value v : body.instructions({block})) {
      if (body.op(v) != Op::call || body.op(body.operand(v, 0)) != Op::global_address) continue;
      const std::string& name = module.globals[body.global(body.operand(v, 0))].name;
      const auto* row = std::ranges::find(kDescriptorCounts, name, [](auto& x) { return x.first; });
      if (row == std::end(kDescriptorCounts)) continue;
      emit.move_before(v);
      Value ranks = emit.constant(ir::kI32, 0);
      for (unsigned i = 0; i < row->second; ++i) {
        ranks = emit.add(ranks, emit.multiply(rank_of(emit, body.operand(v, 1 + i)),
                                              emit.constant(ir::kI32, 1 << 8 * i)));
      }
      body.operands(v)[row->second + 2] = ranks;
    }
  }
}

}  // namespace wk::offload
