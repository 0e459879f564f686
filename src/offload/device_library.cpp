#include "offload/device_library.h"

#include <fmt/format.h>

namespace wk::offload {
namespace {

using launch::Argument;
using namespace fmt::literals;

constexpr std::string_view kCommon = R"(
target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
attributes #0 = {{ "amdgpu-flat-work-group-size"="{size},{size}" "uniform-work-group-size"="true" }}
!0 = !{{i32 {size}, i32 1, i32 1}}
)";

constexpr std::string_view kFirstIteration = R"(
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %group_start = mul nuw i32 %group, {size}
  %position = add nuw i32 %group_start, %thread
  %first = zext i32 %position to i64
)";

constexpr std::string_view kKernel = R"(
declare ptr @malloc(i64)
declare i64 @wavekiln.argument.number(i32)
declare ptr addrspace(1) @wavekiln.argument.address(i32)
declare void @"{id}.work"(ptr, ptr, i64, i64, i64)

define void @wavekiln.stop(i32 %stop, i32 %code) {{
  %status = call ptr addrspace(1) @wavekiln.argument.address(i32 {status})
  %exchange = cmpxchg ptr addrspace(1) %status, i32 0, i32 %stop syncscope("agent") monotonic monotonic
  %is_first = extractvalue {{i32, i1}} %exchange, 1
  br i1 %is_first, label %tell, label %done
tell:
  %field = getelementptr i32, ptr addrspace(1) %status, i32 1
  store i32 %code, ptr addrspace(1) %field
  br label %done
done:
  ret void
}}

define ptr addrspace(1) @wavekiln.translate(ptr addrspace(1) %table, i64 %mask, i64 %host) {{
entry:
  %product = mul i64 %host, {hash_factor}
  %hash = lshr i64 %product, 32
  br label %probe
probe:
  %position = phi i64 [%hash, %entry], [%next, %probe]
  %slot = and i64 %position, %mask
  %pair = getelementptr <2 x i64>, ptr addrspace(1) %table, i64 %slot
  %both = load <2 x i64>, ptr addrspace(1) %pair, align 16
  %key = extractelement <2 x i64> %both, i32 0
  %next = add i64 %position, 1
  %is_found = icmp eq i64 %key, %host
  %is_free = icmp eq i64 %key, 0
  %is_done = or i1 %is_found, %is_free
  br i1 %is_done, label %done, label %probe
done:
  %device = extractelement <2 x i64> %both, i32 1
  %address = inttoptr i64 %device to ptr addrspace(1)
  ret ptr addrspace(1) %address
}}

define amdgpu_kernel void @kernel(ptr %block) #0 !reqd_work_group_size !0 {{
entry:
  {first_iteration}
  %count = call i64 @wavekiln.argument.number(i32 {count})
  %threads = call i64 @wavekiln.argument.number(i32 {threads})
)";

constexpr std::string_view kPlainEnding = R"(
  call void @"{id}.work"(ptr %block, ptr null, i64 %first, i64 %threads, i64 %count)
  ret void
}}
)";

// A tree in shared memory merges the threads' results, in an order that is the same each time.
constexpr std::string_view kMergingEnding = R"(
  %storage = alloca [{bytes} x i8], align 8, addrspace(5)
  %own = addrspacecast ptr addrspace(5) %storage to ptr
  call void @"{id}.start"(ptr %block, ptr %own)
  call void @"{id}.work"(ptr %block, ptr %own, i64 %first, i64 %threads, i64 %count)
  %row = getelementptr [{bytes} x i8], ptr addrspace(3) @rows, i32 %thread
  %into = addrspacecast ptr addrspace(3) %row to ptr
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %into, ptr align 8 %own, i64 {bytes}, i1 false)
  br label %level
level:
  %width = phi i32 [{size}, %entry], [%half, %merged]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %half = lshr i32 %width, 1
  %takes_part = icmp ult i32 %thread, %half
  br i1 %takes_part, label %merge, label %merged
merge:
  %other = getelementptr [{bytes} x i8], ptr addrspace(3) %row, i32 %half
  %from = addrspacecast ptr addrspace(3) %other to ptr
  call void @"{id}.merge"(ptr %block, ptr %into, ptr %from)
  br label %merged
merged:
  %goes_on = icmp ugt i32 %half, 1
  br i1 %goes_on, label %level, label %top
top:
  %is_leader = icmp eq i32 %thread, 0
  br i1 %is_leader, label %tell, label %done
tell:
  %results = call ptr addrspace(1) @wavekiln.argument.address(i32 {results})
  %result = getelementptr [{bytes} x i8], ptr addrspace(1) %results, i32 %group
  %to = addrspacecast ptr addrspace(1) %result to ptr
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %into, i64 {bytes}, i1 false)
  br label %done
done:
  ret void
}}

@rows = internal addrspace(3) global [{size} x [{bytes} x i8]] poison, align 8
declare void @"{id}.start"(ptr, ptr)
declare void @"{id}.merge"(ptr, ptr, ptr)
declare void @llvm.amdgcn.s.barrier()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
)";

constexpr std::string_view kCopyKernel = R"(
define amdgpu_kernel void @kernel(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %words,
                                  i64 %threads {parameters}) #0 !reqd_work_group_size !0 {{
entry:
  {first_iteration}
  br label %head
head:
  %rest.0 = phi i64 [%first, %entry], [%next, %body]
  %goes_on = icmp ult i64 %rest.0, %words
  br i1 %goes_on, label %body, label %done
body:
  %to.0 = getelementptr i8, ptr addrspace(1) %to, i64 0
  %from.0 = getelementptr i8, ptr addrspace(1) %from, i64 0
  {steps}
  %word = load i32, ptr addrspace(1) %from.{rank}
  store i32 %word, ptr addrspace(1) %to.{rank}
  %next = add i64 %rest.0, %threads
  br label %head
done:
  ret void
}}
)";

// The runtime sends fewer than 2^32 words at a time.
constexpr std::string_view kCopyStep = R"(
  %narrow.{0} = trunc i64 %rest.{0} to i32
  %divisor.{0} = trunc i64 %extent.{0} to i32
  %quotient.{0} = udiv i32 %narrow.{0}, %divisor.{0}
  %remainder.{0} = urem i32 %narrow.{0}, %divisor.{0}
  %rest.{1} = zext i32 %quotient.{0} to i64
  %subscript.{0} = zext i32 %remainder.{0} to i64
  %to_step.{0} = mul i64 %subscript.{0}, %to_stride.{0}
  %from_step.{0} = mul i64 %subscript.{0}, %from_stride.{0}
  %to.{1} = getelementptr i8, ptr addrspace(1) %to.{0}, i64 %to_step.{0}
  %from.{1} = getelementptr i8, ptr addrspace(1) %from.{0}, i64 %from_step.{0}
)";

int number_of(Argument::Kind kind) { return static_cast<int>(kind); }

}  // namespace

std::string kernel_text(const UnitLoop& loop, unsigned group_size) {
  const std::string text = std::string(kCommon).append(kKernel).append(
      loop.result_bytes == 0 ? kPlainEnding : kMergingEnding);
  return fmt::format(
      fmt::runtime(text), "id"_a = loop.id, "size"_a = group_size, "bytes"_a = loop.result_bytes,
      "first_iteration"_a = fmt::format(kFirstIteration, "size"_a = group_size),
      "hash_factor"_a = static_cast<int64_t>(launch::kHashFactor),
      "status"_a = number_of(Argument::Kind::status), "count"_a = number_of(Argument::Kind::count),
      "threads"_a = number_of(Argument::Kind::threads),
      "results"_a = number_of(Argument::Kind::results));
}

std::string copy_kernel_text(unsigned group_size) {
  std::string parameters;
  std::string steps;
  for (unsigned i = 0; i < launch::StridedCopy::kRank; ++i) {
    parameters += fmt::format(", i64 %extent.{0}, i64 %to_stride.{0}, i64 %from_stride.{0}", i);
    steps += fmt::format(kCopyStep, i, i + 1);
  }
  return fmt::format(fmt::runtime(std::string(kCommon).append(kCopyKernel)), "size"_a = group_size,
                     "first_iteration"_a = fmt::format(kFirstIteration, "size"_a = group_size),
                     "parameters"_a = parameters, "steps"_a = steps,
                     "rank"_a = launch::StridedCopy::kRank);
}

}  // namespace wk::offload
