// Makes the functions of a nest's kernel, and the launch that takes the nest's place.
#pragma once

#include "offload/iteration.h"
#include "offload/runtime_calls.h"
#include "offload/unit.h"

namespace wk::offload {

class Outline {
 public:
  // Adds the functions to the module. The procedure stays as it is.
  Outline(const Nest& nest, Sharing sharing, std::string id);

  std::vector<ir::GlobalId> device_functions() const;
  ir::GlobalId host_function() const { return run_; }  // None for array syntax.
  // Fills in what the link step needs to know.
  void describe(UnitLoop& loop, std::vector<fir::Shape>& shapes) const;
  // DO CONCURRENT is replaced. Array syntax stays, for when its data is on the host.
  void insert_launch(RuntimeCalls& runtime, std::string_view where) const;

 private:
  ir::GlobalId define(std::string_view suffix, ir::List<ir::Type> parameters,
                      const std::function<void(Emitter&, ir::Function&)>& emit_body);
  void emit_work(Emitter& emit, ir::Function& function);
  void emit_run(Emitter& emit, ir::Function& function);
  ir::GlobalId add_record(RuntimeCalls& runtime, std::string_view where) const;

  const Nest& nest_;
  const Procedure& procedure_;
  const Sharing sharing_;
  const std::string id_;
  Block block_;
  std::vector<Dimension> dimensions_;  // Fastest first.
  ir::GlobalId start_;
  ir::GlobalId merge_;
  ir::GlobalId work_;
  ir::GlobalId run_;
};

}  // namespace wk::offload
