// How often each value is used, and which halves of a 64-bit one are needed.
#pragma once

#include <span>

#include "ir/body.h"

namespace wk::analysis {

class Usage {
 public:
  // Instructions that nothing needs are removed, dead cycles too. The halves are those of legal
  // form.
  Usage(ir::Body& body, std::span<const ir::BlockId> blocks);

  // Values made after the analysis count as fully and repeatedly used.
  bool has_one_use(ir::Value v) const { return v.id < uses_.size() && uses_[v].count == 1; }
  bool is_live(ir::Value v) const { return uses_[v].live; }
  bool is_used(ir::Value v) const { return v.id >= uses_.size() || uses_[v].count > 0; }
  bool needs_high_half(ir::Value v) const { return v.id >= uses_.size() || uses_[v].high_half; }

 private:
  struct alignas(8) Uses {
    uint8_t count = 0;  // Stops at two.
    bool live = false;
    bool high_half = false;
    bool is_passed = false;
    bool is_counted = false;  // As a user of its operands.
  };

  Table<ir::Value, Uses> uses_;
};

}  // namespace wk::analysis
