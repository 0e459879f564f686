// Finds the allocas whose every access is known, and cuts each into cells at the edges of those
// accesses, so that an access covers whole cells unless it is to a part of a dword.
#pragma once

#include "ir/cfg.h"
#include "ir/module.h"

namespace wk::opt {

class AllocaCells {
 public:
  static constexpr uint32_t kNone = ~uint32_t{0};

  // Where a pointer is in its alloca: `offset`, plus some multiple of `stride` if that is not zero.
  struct Place {
    uint32_t alloca = kNone;
    uint32_t stride = 0;
    int32_t offset = 0;
    uint32_t indexed_steps = 0;  // The pointers since the first variable index.
  };
  struct Cell {
    uint32_t start;
    uint32_t end;
    ir::Type type;
  };

  AllocaCells(const ir::Module& module, const ir::Body& body, const ir::Cfg& cfg,
              bool takes_indexed);

  std::span<const Cell> cells() const { return cells_; }
  // Nothing unless the alloca can be promoted.
  const Place* place_of(ir::Value pointer) const {
    const bool is_promoted = pointer.id < places_.size() && places_[pointer].alloca != kNone &&
                             !allocas_[places_[pointer].alloca].escapes;
    return is_promoted ? &places_[pointer] : nullptr;
  }
  std::span<const Cell> cells_in(uint32_t alloca, uint64_t start, uint64_t size) const;

  // Calls `visit(offset)` for each that an access of `size` bytes may have.
  template <class Visitor>
  void for_each_offset(const Place& place, uint64_t size, Visitor visit) const {
    if (place.stride == 0) return visit(place.offset);
    const int64_t first = (int64_t{place.offset} % place.stride + place.stride) % place.stride;
    for (uint64_t at = first; at + size <= allocas_[place.alloca].size; at += place.stride)
      visit(at);
  }

 private:
  // The start or end of an access. At a start, it has the access's type and size.
  struct Cut {
    uint32_t alloca;
    uint32_t offset;
    uint32_t size = 0;
    ir::Type type;
  };
  struct Alloca {
    uint32_t size;
    bool escapes = false;
    uint32_t first_cell = 0;
    uint32_t cell_count = 0;
    int32_t last_offset = 0;  // Of its last access without an index. Most are like the last.
    ir::Type last_type;
  };

  void visit(ir::Value v);
  bool derive(ir::Value v, Place place);
  bool add_access(const Place& place, ir::Type type);
  bool add_range(const Place& place, ir::Value transfer);
  void keep_dwords_whole();
  void make_cells();
  void carry_cuts_across_copies();

  const ir::Layout& layout_;
  const ir::Body& body_;
  bool takes_indexed_;
  Table<ir::Value, Place> places_;
  std::vector<Alloca> allocas_;
  std::vector<Cut> cuts_;
  std::vector<ir::Value> copies_;
  std::vector<Cell> cells_;
};

}  // namespace wk::opt
