// Sorts a function's accesses into classes that Fortran promises do not overlap.
//
// LLVM can tell apart variables that have an address of their own, so those share one class. It
// cannot see where a descriptor points, so each variable that has one gets a class. Pointers and
// targets share another, and so do the results of array expressions. Nothing is promised about data
// whose variable is not known, except that it is not a descriptor.
#pragma once

#include <tsl/robin_map.h>

#include "fir/view.h"
#include "ir/module.h"

namespace wk::fir {

class Aliasing {
 public:
  static constexpr uint8_t kDescriptors = 1;

  explicit Aliasing(const View& view) : view_(view), origins_(view.text.values.size()) {}

  void start_function();
  // `position` is that of its address among the IR's arguments.
  void add_argument(Value value, uint32_t position) {
    origins_[value] = {Source::argument, kUnknownData, position};
  }
  void add_global(Value value, ir::GlobalId global) {
    origins_[value] = {Source::global, kUnknownData, global.id};
  }
  // Follows addresses through an operation, once it has been lowered.
  void note(const OpInfo& op, ir::Function& function);
  // For a load or a store of `type`; 0 if it may hold descriptors.
  uint8_t class_of(Value address, Type type) const {
    return view_.is(type, kIntrinsics) ? origins_[address].data : 0;
  }
  void finish_function(ir::Function& function) const;

 private:
  enum : uint8_t { kUnknownData = 2, kTargets, kOwnAddress, kTemporaries, kFirstDescribed };
  enum class Source : uint8_t { unknown, stack, global, argument };

  struct Origin {
    Source source = Source::unknown;
    uint8_t data = kUnknownData;  // The class of what it points to, or of what its box does.
    uint32_t key = 0;             // Tells apart the roots of one source.
  };

  Origin declared(const OpInfo& op, ir::Function& function);

  const View& view_;
  Table<Value, Origin> origins_;
  tsl::robin_map<uint64_t, uint8_t> root_classes_;
  uint8_t next_class_ = kFirstDescribed;
  bool has_pointers_ = false;
  bool has_cray_pointers_ = false;
};

}  // namespace wk::fir
