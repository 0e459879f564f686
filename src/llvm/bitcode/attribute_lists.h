// The attributes of functions and calls, each of which names a list of groups.
#pragma once

#include <deque>

#include "llvm/attributes.h"
#include "llvm/bitcode/types.h"

namespace wk::llvm::bitcode {

class AttributeLists {
 public:
  AttributeLists(Bitstream& stream, Types& types) : stream_(stream), types_(types) {}

  void read_groups(const Block& block);
  void read_lists(const Block& block);

  // The signature has its types already. List 0 is empty.
  void apply(uint64_t list, ir::Signature& signature, Location use);
  void apply(uint64_t list, ir::Function& function, Location use);

 private:
  static constexpr uint32_t kOfFunction = ~uint32_t{0};

  struct ParameterGroup {
    uint32_t position = kOfFunction;  // 0 is the result.
    EnumSet<ir::ParameterFlag, uint16_t> flags;
    uint32_t alignment = 0;
    uint64_t pointee = 0;
  };

  void read_attribute(Record& record, uint64_t id, ParameterGroup& group);
  std::span<const uint64_t> groups_of(uint64_t list, Location use) const;

  Bitstream& stream_;
  Types& types_;
  std::map<uint64_t, ParameterGroup> parameter_groups_;  // Only those that say something.
  FunctionAttributes::Groups function_groups_;
  std::vector<std::span<const uint64_t>> lists_;
  Arena numbers_;
  std::deque<std::string> values_;
};

ir::CallingConvention convention_of(uint64_t code, Location location);
// Passes a range of integers of this width.
void skip_range(Record& record, uint64_t width);

}  // namespace wk::llvm::bitcode
