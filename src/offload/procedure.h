// A lowered procedure with its notes: what its pointers point into.
#pragma once

#include "fir/notes.h"

namespace wk::offload {

using fir::Emitter;
using fir::kPointer;
using fir::Loop;
using fir::Object;
using fir::ObjectFlag;
using ir::BlockId;
using ir::Op;
using ir::Value;

// What a pointer points into: an object, the data of a descriptor, or something unknown.
struct Place {
  Value root;
  const Object* object = nullptr;
  Value descriptor;  // No view. It may be a snapshot.

  bool has(ObjectFlag flag) const { return object != nullptr && object->flags.has(flag); }
};

struct Access {
  Value pointer;
  Value bytes;  // None if it is the size of `type`.
  ir::Type type;
  bool writes;
};
using Accesses = boost::container::small_vector<Access, 2>;

class Procedure {
 public:
  Procedure(ir::Module& module, fir::FunctionNotes& notes)
      : module(module),
        notes(notes),
        function(*module.globals[notes.function].function),
        body(function.body) {}

  const Object* object_at(Value pointer) const;
  const fir::Call* note_of(Value call) const;
  Place place_of(Value pointer) const;
  Place data_of(Value descriptor) const;
  // The descriptor that a snapshot was taken of; any other is its own.
  Value origin_of(Value descriptor) const;
  // The object that holds the place, or holds its descriptor, however deeply.
  Place variable_of(Place place) const;
  // Equal for places that are written alike, such as a(i)%x and a(j)%x.
  uint64_t identity_of(const Place& place) const;
  std::string name_of(const Place& place) const;  // Quoted, for a message.

  // The value itself, but a copy of a snapshot, which can then stay in registers.
  Value to_hand_over(Emitter& emit, Value value) const;

  Accesses accesses_of(Value instruction) const;
  const ir::Global* callee_of(Value call) const;  // Null for a call through a pointer.
  std::optional<int64_t> known(Value value) const;
  bool is_static_alloca(Value value) const {
    return body.op(value) == Op::alloca && body.block_of(value) == ir::Body::kEntry;
  }

  BlockId body_of(const Loop& loop) const { return body.successors(loop.header)[0]; }
  BlockId exit_of(const Loop& loop) const { return body.successors(loop.header)[1]; }

  ir::Module& module;
  fir::FunctionNotes& notes;
  ir::Function& function;
  ir::Body& body;
};

}  // namespace wk::offload
