// Calls to the runtime that are to go before instructions, each group behind one test.
#pragma once

#include <functional>
#include <map>

#include "launch/abi.h"
#include "offload/runtime_calls.h"

namespace wk::offload {

class Requests {
 public:
  using Emit = std::function<void(Emitter&)>;

  Requests(Procedure& procedure, RuntimeCalls& runtime)
      : procedure_(procedure), runtime_(runtime) {}

  void add(Value position, Emit emit) { groups_[position.id].requests.push_back(std::move(emit)); }
  // `replace` runs last in its group, and gives another value for the instruction's first operand.
  void redirect(Value position, std::function<Value(Emitter&)> replace) {
    groups_[position.id].replace = std::move(replace);
  }
  void insert();

  // For the functions above. `bytes` may be launch::kDescribed.
  void call(Emitter& emit, std::string_view entry, Value pointer, Value bytes) const;
  void acquire(Emitter& emit, Value pointer, Value bytes, launch::Use use) const;
  void acquire_described(Emitter& emit, Value descriptor, launch::Use use) const;
  // `place` is known, or else all that lies above `pointer` is acquired.
  void acquire_whole(Emitter& emit, const Place& place, Value pointer, launch::Use use) const;

 private:
  struct Group {
    std::vector<Emit> requests;
    std::function<Value(Emitter&)> replace;
  };

  Procedure& procedure_;
  RuntimeCalls& runtime_;
  std::map<uint32_t, Group> groups_;
};

}  // namespace wk::offload
