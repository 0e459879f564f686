// Cures the hazards of gfx10 and later, which mostly want a kind of instruction, not a distance.
#include "amdgpu/codegen/finish/interlocks.h"

#include <tuple>

#include "amdgpu/codegen/finish/gfx10_hazards.h"
#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/paths.h"
#include "amdgpu/codegen/finish/vector_hazards.h"
#include "amdgpu/isa/constants.h"

namespace wk::amdgpu {
namespace {

using namespace isa;

template <class... Hazards>
class InterlockPass {
 public:
  struct Snapshot {
    std::tuple<Hazards...> hazards;

    void clear() { hazards = {}; }
  };

  explicit InterlockPass(bool is_entry_point) : is_entry_point_(is_entry_point) {}

  void resume(const Snapshot& snapshot) { hazards_ = snapshot.hazards; }
  bool merge_into(Snapshot& snapshot) const {
    const auto before = snapshot.hazards;
    (std::get<Hazards>(snapshot.hazards).merge(std::get<Hazards>(hazards_)), ...);
    return snapshot.hazards != before;
  }
  void start_function() {
    if (!is_entry_point_) assume_other_function_ran();
  }

  void visit(Bundle bundle, bool /*is_last*/, const Inserter& insert) {
    const Op op = bundle[0].op;
    Cure cure;
    for (const Instruction& instruction : bundle)
      for_each([&](auto& hazard) { hazard.check(instruction, cure); });
    if (is_call(op) || is_return(op)) for_each([&](auto& hazard) { hazard.settle(cure); });
    if (cure != Cure()) apply(cure, bundle[0], insert);
    for (const Instruction& instruction : bundle) note(instruction);
    if (is_call(op)) assume_other_function_ran();
  }

 private:
  template <class Visit>
  void for_each(Visit visit) {
    (visit(std::get<Hazards>(hazards_)), ...);
  }
  void note(const Instruction& instruction) {
    for_each([&](auto& hazard) { hazard.note(instruction); });
  }
  void assume_other_function_ran() {
    for_each([](auto& hazard) {
      if constexpr (requires { hazard.assume_other_function_ran(); })
        hazard.assume_other_function_ran();
    });
  }

  void apply(const Cure& cure, const Instruction& next, const Inserter& insert) {
    const auto add = [&](const Instruction& instruction) {
      insert(instruction);
      note(instruction);
    };
    const Operand null = Operand::sgpr(kNull);
    if (cure.needs_stores_done) add({.op = Op::s_waitcnt_vscnt, .src = {null}});
    if (cure.needs_salu) add({.op = Op::s_mov_b32, .dst = {null}, .src = {inline_integer(0)}});
    if (cure.dependencies != 0)
      add({.op = Op::s_waitcnt_depctr, .offset = kNoDependency & ~cure.dependencies});
    if (cure.needs_real_valu) {
      add(idle_valu(next));
    } else if (cure.needs_valu) {
      add({Op::v_nop});
    }
    if (cure.wait_states > 0) add({.op = Op::s_nop, .offset = cure.wait_states - 1});
  }

  // Changes nothing, and touches no register that a load may still write.
  static Instruction idle_valu(const Instruction& next) {
    if (next.src[0].kind == Operand::Kind::vgpr) {
      const Operand source = Operand::vgpr(next.src[0].value);
      return {.op = Op::v_mov_b32, .dst = {source}, .src = {source}};
    }
    return {.op = Op::v_cmp_eq_u32,
            .encoding = Encoding::vop3,
            .dst = {Operand::sgpr(kNull)},
            .src = {inline_integer(0), inline_integer(0)}};
  }

  bool is_entry_point_;
  std::tuple<Hazards...> hazards_;
};

template <class... Hazards>
void cure(Code& code, bool is_entry_point) {
  InterlockPass<Hazards...> pass(is_entry_point);
  insert_along_paths(code, pass);
}

}  // namespace

void insert_interlocks(Code& code, const Target& target, bool is_entry_point) {
  using enum Generation;
  if (target.generation() >= gfx12)
    return cure<AdjacentValuHazard, StaleSgprHazard<gfx12>>(code, is_entry_point);
  if (target.has(Feature::scalar_write_hazards)) cure<ScalarOverwriteHazard>(code, is_entry_point);
  if (target.has(Feature::lds_branch_hazard))
    cure<BranchBetweenAccessesHazard>(code, is_entry_point);
  if (target.generation() == gfx10) cure<DenormalModeHazard>(code, is_entry_point);
  if (target.generation() == gfx11 && target.wave_size() == 64) {
    cure<PartialForwardingHazard, StaleSgprHazard<gfx11>>(code, is_entry_point);
  }
  if (target.has(Feature::transcendental_use_hazard)) {
    cure<AdjacentValuHazard, TranscendentalUseHazard>(code, is_entry_point);
  } else if (target.has(Feature::permlane_hazard)) {
    cure<AdjacentValuHazard>(code, is_entry_point);
  }
}

}  // namespace wk::amdgpu
