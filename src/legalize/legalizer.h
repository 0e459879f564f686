// The state of legalize(), shared by the files that lower each family of operations.
#pragma once

#include <algorithm>

#include "legalize/floats.h"
#include "legalize/legalize.h"
#include "legalize/pieces.h"

namespace wk::legalize {

struct Sum {
  Term variable;
  uint64_t constant = 0;
};

// Takes from an index the constant that an access could absorb.
Sum split_index(Term x, unsigned levels);

class Legalizer {
 public:
  Legalizer(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg,
            const Target& target, const Placement& placement, LegalFunction& result,
            Rewrite rewrite);
  void run();

 private:
  // Each lower_* function appends the pieces of its source value to `out`.

  // legalize.cpp
  Pieces pieces(ir::Value v) {
    return mapped_[v].data() != nullptr ? mapped_[v] : lower_constant(v);
  }
  Pieces operand(ir::Value v, unsigned index) { return pieces(source_.operand(v, index)); }
  ir::Type operand_type(ir::Value v, unsigned index) const {
    return source_.type(source_.operand(v, index));
  }
  Pieces keep(Pieces pieces) { return arena_.copy(pieces); }
  Pieces lower_constant(ir::Value v);
  void lower(ir::Value v, Terms& out);
  void lower_phis(ir::BlockId block);
  void collect_incoming(ir::Value phi, Terms& incoming);
  void complete_loop_phis();
  void lower_branch(ir::Value v);
  void check_type(ir::Type type) const;
  [[noreturn]] void unsupported(ir::Value v) const;
  Location location() const { return folder_.location(); }

  // elementwise.cpp
  void lower_elementwise(ir::Value v, Terms& out);
  bool packs_lanes(ir::Value v) const;
  void lower_lane_pair(ir::Value v, std::span<const Pieces> lanes, unsigned first, Terms& out);
  void lower_lane(ir::Value v, std::span<const Pieces> operands, Terms& out);
  Term lower_narrow_lane(ir::Value v, Pieces operands);
  void resize_integer(Pieces x, unsigned from, unsigned to, bool is_signed, Terms& out);
  void lower_wide_conversion(ir::Value v, Pieces x, Terms& out);

  // members.cpp
  void lower_member_access(ir::Value v, Terms& out);
  void lower_shuffle(ir::Value v, Terms& out);
  void lower_bitcast(ir::Value v, Terms& out);

  // addresses.cpp
  Term lower_global_address(ir::Value v);
  Term lower_ptr_add(ir::Value v, Term base, Pieces index);
  Term lower_space_cast(Term address, AddressSpace from, AddressSpace to);
  Term lower_alloca(ir::Value v);
  Term aperture(AddressSpace space);
  Term hidden_arguments();
  void require_flat_addressing();

  // accesses.cpp
  struct Address {
    Term base;
    int64_t offset;
    AddressSpace space;
    bool base_is_valid;
    // Only in a buffer.
    Pieces buffer;  // The resource's dwords, soffset, and any index.
    uint32_t cache_policy = 0;
    ir::Value access;
  };
  Address address_of(ir::Value access);
  Term pointer(const Address& address, uint64_t offset);
  template <class Visitor>
  void for_each_chunk(AddressSpace space, uint64_t bytes, ir::MemoryAccess access, Visitor visit);
  void load_bytes(Address address, uint64_t bytes, ir::MemoryAccess access, Terms& dwords);
  void load(ir::Type type, const Address& address, ir::MemoryAccess access, Terms& out);
  void store(ir::Type type, Pieces value, const Address& address, ir::MemoryAccess whole);
  void update(ir::Op op, ir::List<ir::Value> data, const Address& address, ir::MemoryAccess access,
              Terms& out);
  void check_atomic(ir::Type type, ir::MemoryAccess access);

  // buffers.cpp
  void check_buffer_pointer(ir::Type type) const;
  Terms resource_dwords(ir::Value v, unsigned index);
  Address buffer_address(ir::Value access, ir::List<Term> descriptor, Term offset);
  Address fat_address(ir::Value access);
  Term buffer_pointer(const Address& address, ir::Value distance);
  void lower_make_resource(ir::Value v, Terms& out);
  void lower_scalar_buffer_load(ir::Value v, Terms& out);
  void lower_buffer_access(ir::Value v, Terms& out);
  void lower_fat_pointer(ir::Value v, std::span<const Pieces> operands, Terms& out);

  // calls.cpp
  void lower_arguments();
  void append_registers(const ir::Parameter& parameter, Pieces pieces, Terms& dwords);
  void lower_call(ir::Value v, Terms& out);
  void lower_return(ir::Value v);
  void lower_inline_asm(ir::Value v, Terms& out);
  ir::Type bundle_type(unsigned dwords) const;
  Term bundle(Pieces dwords);
  void unbundle(Term bundled, ir::Type type, Terms& out);

  // intrinsics.cpp
  bool lower_machine_intrinsic(ir::Value v, Terms& out);
  void lower_builtin(ir::Value v, Terms& out);
  Term lower_workitem_id(ir::Op op);
  void lower_cross_lane(ir::Value v, unsigned data_operands, Terms& out);

  const ir::Module& module_;
  const ir::Function& function_;
  const ir::Body& source_;
  const ir::Cfg& cfg_;
  const Target& target_;
  const Placement& placement_;
  LegalFunction& result_;
  Folder folder_;
  PieceLayout layout_;
  Floats floats_;
  Arena arena_;
  Table<ir::Value, Pieces> mapped_;
  Terms dwords_;  // Scratch for one step that does not recurse.

  struct LoopPhi {
    ir::Value source;
    Pieces phis;
  };
  std::vector<LoopPhi> loop_phis_;
};

}  // namespace wk::legalize
