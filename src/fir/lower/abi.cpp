#include "fir/lower/abi.h"

#include <algorithm>

#include "fir/lower/emitter.h"

namespace wk::fir {
namespace {

// Which of a small aggregate's two words hold integers, and whether a member rules out registers.
struct WordClasses {
  std::array<bool, 2> has_integer{};
  bool needs_memory = false;

  void add(const ir::Layout& layout, ir::Type type, uint64_t offset) {
    if (layout.alloc_size(type) == 0) return;
    if (type.is_aggregate()) {
      for (uint64_t i = 0; i < layout.member_count(type); ++i) {
        add(layout, layout.member(type, i), offset + layout.member_offset(type, i));
      }
      return;
    }
    needs_memory |= (type.is_float() && type.width() > 64) || offset % layout.alignment(type) != 0;
    if (type.is_float()) return;
    has_integer[offset / kWordBytes] = true;
    has_integer[(offset + layout.alloc_size(type) - 1) / kWordBytes] = true;
  }
};

// We extend the narrow integers that we send, and assume nothing about those that we receive.
ir::Parameter sent(ir::Type type, bool is_unsigned) {
  ir::Parameter parameter{type};
  if (type.is_integer() && type.width() < 32) {
    parameter.flags = is_unsigned ? ir::ParameterFlag::zeroext : ir::ParameterFlag::signext;
  }
  return parameter;
}

}  // namespace

const Convention& Abi::convention(const Interface& interface) {
  key_ = {interface.is_bind_c, interface.host, static_cast<char32_t>(interface.results.size())};
  for (const Type type : interface.results) key_ += static_cast<char32_t>(type.id);
  for (const Type type : interface.inputs) key_ += static_cast<char32_t>(type.id);
  if (const auto found = known_.find(key_); found != known_.end()) return *found->second;
  return *(known_[key_] = &conventions_.emplace_back(plan(interface)));
}

Slot Abi::plan_complex(ir::Type type, bool is_result) const {
  const ir::Type part = module_.layout.member(type, 0);
  if (part.width() <= 32) return {Passing::pieces, type, {ir::Type::vector(part, 2)}};
  if (part.width() == 64) return {Passing::pieces, type, {part, part}};
  return {is_result && part.width() == 80 ? Passing::direct : Passing::memory, type};
}

Slot Abi::plan_record(ir::Type type) const {
  const uint64_t size = module_.layout.alloc_size(type);
  if (size > 2 * kWordBytes) return {Passing::memory, type};
  if (size == 0) return {Passing::direct, type};
  WordClasses classes;
  classes.add(module_.layout, type, 0);
  if (classes.needs_memory) return {Passing::memory, type};
  Slot slot{Passing::pieces, type};
  for (uint64_t word = 0; word * kWordBytes < size; ++word) {
    const uint64_t bytes = std::min<uint64_t>(kWordBytes, size - word * kWordBytes);
    slot.pieces[word] = classes.has_integer[word] ? ir::Type::integer(8 * bytes)
                        : bytes <= 4              ? ir::kF32
                                                  : ir::kF64;
  }
  return slot;
}

Slot Abi::plan_result(const Interface& interface) {
  if (interface.results.empty()) return {};
  if (interface.results.size() > 1) {
    std::vector<ir::Type> members;
    for (const Type result : interface.results) members.push_back(types_.in_memory(result));
    return {Passing::direct, module_.layout.structure(members)};
  }
  const Type result = interface.results[0];
  const ir::Type type = types_.in_memory(result);
  if (view_.is(result, kComplexes)) return plan_complex(type, /*is_result=*/true);
  if (view_.is(result, kind::record)) {
    const std::string_view name = view_.text[result].name;
    const bool is_c_pointer =
        name.ends_with("T__builtin_c_ptr") || name.ends_with("T__builtin_c_funptr");
    const ir::Layout& layout = module_.layout;
    // A lone x87 number comes back on that unit's stack.
    if (interface.is_bind_c && layout.member_count(type) == 1 &&
        layout.member(type, 0).kind() == ir::TypeKind::x86_fp80) {
      return {Passing::direct, type};
    }
    if (interface.is_bind_c || is_c_pointer) return plan_record(type);
  }
  const bool is_saved = view_.is(result, kBoxes | kind::array | kind::record);
  return {is_saved ? Passing::memory : Passing::direct, type};
}

Slot Abi::plan_argument(Type input, Registers& free) {
  const ir::Type type = types_.as_value(input);
  const std::span<const Type> members = view_.text[input].members;
  const bool is_character_procedure =
      view_.is(input, kind::tuple) && members.size() == 2 && view_.is(members[0], kind::boxproc) &&
      view_.is(members[1], kIntegers) && view_.version == Version::current;
  Slot slot{Passing::direct, type, {type}};
  if (view_.is(input, kind::boxchar) || is_character_procedure) {
    slot = {Passing::split, type, {kPointer}};
  } else if (view_.is(input, kComplexes)) {
    slot = plan_complex(type, /*is_result=*/false);
  } else if (view_.is(input, kind::record)) {
    slot = plan_record(type);
  }
  Registers left = free;
  for (const ir::Type piece : slot.pieces) {
    if (piece.is_void() || piece.kind() == ir::TypeKind::x86_fp80) continue;
    --(piece.is_float() ? left.vector : left.integer);
  }
  // A record is never split between registers and the stack.
  if (view_.is(input, kind::record) && (left.integer < 0 || left.vector < 0)) {
    return {Passing::memory, type};
  }
  free = {std::max(0, left.integer), std::max(0, left.vector)};
  return slot;
}

Convention Abi::plan(const Interface& interface) {
  Convention convention{plan_result(interface)};
  const Slot& result = convention.result;
  ir::Signature call;
  Registers free;
  if (result.passing == Passing::memory) {
    --free.integer;
    call.parameters.push_back({kPointer});
    // C's results also come back as an address, which Fortran's do not.
    if (interface.is_bind_c || view_.is(interface.results[0], kComplexes)) {
      call.parameters.back() = {kPointer, ir::ParameterFlag::sret, 0, result.type};
    }
  } else if (result.passing == Passing::direct) {
    call.result.type = result.type;
  } else {
    call.result.type =
        result.pieces[1].is_void() ? result.pieces[0] : module_.layout.structure(result.pieces);
  }

  std::vector<ir::Parameter> lengths;
  for (const Type input : interface.inputs) {
    const bool is_host = convention.arguments.size() == interface.host;
    const Slot& slot = convention.arguments.emplace_back(plan_argument(input, free));
    if (slot.passing == Passing::memory) {
      const uint32_t alignment =
          std::max<uint64_t>(kWordBytes, module_.layout.alignment(slot.type));
      call.parameters.push_back({kPointer, ir::ParameterFlag::byval, alignment, slot.type});
    } else if (slot.passing == Passing::direct) {
      call.parameters.push_back(sent(slot.type, view_.is_unsigned(input)));
      if (is_host) call.parameters.back().flags = ir::ParameterFlag::nest;
    } else {
      for (const ir::Type piece : slot.pieces) {
        if (!piece.is_void()) call.parameters.push_back({piece});
      }
      if (slot.passing == Passing::split) lengths.push_back({module_.layout.member(slot.type, 1)});
    }
  }
  call.parameters.insert(call.parameters.end(), lengths.begin(), lengths.end());

  convention.own = call;
  for (ir::Parameter& parameter : convention.own.parameters) {
    parameter.flags = parameter.flags - decltype(parameter.flags){ir::ParameterFlag::zeroext,
                                                                  ir::ParameterFlag::signext};
  }
  if (interface.results.size() == 1 && result.passing == Passing::direct) {
    convention.own.result = sent(result.type, view_.is_unsigned(interface.results[0]));
  }
  convention.of_calls = module_.signatures.size();
  module_.signatures.push_back(std::move(call));
  return convention;
}

}  // namespace wk::fir
