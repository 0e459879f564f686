// Joins two LDS accesses with one address register into a two-address instruction.
//
// A load joins an earlier one, whose result has room to grow. A store takes an earlier one along.
// The candidates are all loads or all stores, with no other LDS access after them that matters.
#include "amdgpu/codegen/selector.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;

constexpr size_t kMaxCandidates = 16;
constexpr int32_t kMaxElements = 255;

struct Forms {
  Op single, pair, far_pair;
  int32_t bytes;
};
constexpr Forms kForms[] = {
    {ds_load_b32, ds_load_2addr_b32, ds_load_2addr_stride64_b32, 4},
    {ds_load_b64, ds_load_2addr_b64, ds_load_2addr_stride64_b64, 8},
    {ds_store_b32, ds_store_2addr_b32, ds_store_2addr_stride64_b32, 4},
    {ds_store_b64, ds_store_2addr_b64, ds_store_2addr_stride64_b64, 8},
};

const Forms* forms_of(Op op) {
  const Forms* forms = std::ranges::find(kForms, op, &Forms::single);
  return forms == std::end(kForms) ? nullptr : forms;
}

// The start of the range of offsets that one two-address instruction reaches.
int32_t window_of(int32_t offset, const Forms& forms) {
  return offset & -((kMaxElements + 1) * forms.bytes);
}

bool set_offsets(Instruction& pair, const Forms& forms, int32_t first, int32_t second) {
  for (const int32_t unit : {forms.bytes, 64 * forms.bytes}) {
    if (first % unit != 0 || second % unit != 0 || std::max(first, second) / unit > kMaxElements)
      continue;
    pair.op = unit == forms.bytes ? forms.pair : forms.far_pair;
    pair.offset = first / unit | second / unit << 8;
    return true;
  }
  return false;
}

}  // namespace

// A merged load is already emitted, and `access` only names its result. A merged store is not.
bool Selector::merge_local_access(Instruction& access, bool is_whole) {
  const bool is_store = !access.dst[0];
  const int32_t size = 4 * access.src[1].dwords;
  std::erase_if(local_accesses_, [&](const LocalAccess& candidate) {
    const Instruction& earlier = out_.at(candidate.position);
    if (!is_store || earlier.dst[0]) return is_store || !earlier.dst[0];
    return earlier.src[0] != access.src[0] ||
           (earlier.offset < access.offset + size &&
            access.offset < earlier.offset + 4 * earlier.src[1].dwords);
  });
  const Forms* forms = forms_of(access.op);
  if (forms == nullptr || target_.has(Feature::ds_negative_base_bug)) return false;

  for (size_t i = local_accesses_.size(); i-- > 0;) {
    const LocalAccess candidate = local_accesses_[i];
    Instruction& earlier = out_.at(candidate.position);
    if (earlier.op != access.op || earlier.src[0] != access.src[0] ||
        earlier.offset == access.offset)
      continue;
    const Operand spare = slice(earlier.dst[0], earlier.dst[0].dwords, earlier.dst[0].dwords);
    // The parts of one value must join each other, and a whole one must not take a part's place.
    if (!is_store && (is_whole ? !candidate.is_whole : spare != access.dst[0])) continue;
    Instruction pair = earlier;
    if (!set_offsets(pair, *forms, earlier.offset, access.offset)) {
      const int32_t window = window_of(earlier.offset, *forms);
      if (access.offset < window ||
          !set_offsets(pair, *forms, earlier.offset - window, access.offset - window))
        continue;
      pair.src[0] = candidate.far_address;
    }
    local_accesses_.erase(local_accesses_.begin() + static_cast<ptrdiff_t>(i));
    if (is_store) {
      pair.src[2] = access.src[1];
      access = pair;
      earlier = {.op = p_undefined};
    } else {
      pair.dst[0].dwords *= 2;
      access.dst[0] = spare;
      earlier = pair;
    }
    return true;
  }
  return false;
}

// Called just before `access` is emitted.
void Selector::remember_local_access(const Instruction& access, bool is_whole) {
  const Forms* forms = forms_of(access.op);
  const Operand result = access.dst[0];
  if (forms == nullptr || (result && function_.temps[result.value].index % 2 != 0)) return;
  if (local_accesses_.size() == kMaxCandidates) local_accesses_.erase(local_accesses_.begin());
  const Operand far_address = out_.displace(access.src[0], window_of(access.offset, *forms));
  local_accesses_.push_back({out_.position(), far_address, is_whole});
}

}  // namespace wk::amdgpu
