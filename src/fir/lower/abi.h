// How arguments and results travel on x86-64 System V, as Flang passes them.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <deque>
#include <string>

#include "fir/lower/data_types.h"
#include "ir/module.h"

namespace wk::fir {

enum class Passing : uint8_t {
  direct,
  pieces,  // Its bytes, in one or two registers.
  memory,  // An argument is copied to the stack. A result goes where a leading argument points.
  split,   // An address in place, and a length after all other arguments.
};

struct Slot {
  Passing passing = Passing::direct;
  ir::Type type;                   // Of the value. Several results are a structure.
  std::array<ir::Type, 2> pieces;  // The second starts at byte 8, and may be void.
};

struct Convention {
  Slot result;
  std::vector<Slot> arguments;
  ir::Signature own;  // For the function itself.
  uint32_t of_calls;  // In ir::Module::signatures.
};

// What decides a Convention.
struct Interface {
  static constexpr uint32_t kNoHost = ~uint32_t{0};

  std::span<const Type> inputs;
  std::span<const Type> results;
  bool is_bind_c = false;
  uint32_t host = kNoHost;  // Which argument is an internal procedure's host.
};

class Abi {
 public:
  Abi(const View& view, DataTypes& types, ir::Module& module)
      : view_(view), types_(types), module_(module) {}

  // The reference stays valid.
  const Convention& convention(const Interface& interface);

 private:
  struct Registers {
    int integer = 6;
    int vector = 8;
  };

  Convention plan(const Interface& interface);
  Slot plan_result(const Interface& interface);
  Slot plan_argument(Type input, Registers& free);
  Slot plan_complex(ir::Type type, bool is_result) const;
  Slot plan_record(ir::Type type) const;

  const View& view_;
  DataTypes& types_;
  ir::Module& module_;
  std::deque<Convention> conventions_;
  tsl::robin_map<std::u32string, const Convention*> known_;
  std::u32string key_;
};

}  // namespace wk::fir
