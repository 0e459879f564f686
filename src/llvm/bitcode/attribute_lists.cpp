#include "llvm/bitcode/attribute_lists.h"

#include <algorithm>

#include "llvm/keywords.h"

namespace wk::llvm::bitcode {
namespace {

enum class Form : uint8_t {
  word = 0,
  number = 1,
  string = 3,
  string_and_value = 4,
  absent_type = 5,
  type = 6,
  range = 7,
  ranges = 8,
};

constexpr uint64_t kAlign = 1;
constexpr uint64_t kLastAttribute = 105;

// Of those that are kept.
std::string_view attribute_word(uint64_t code) {
  switch (code) {
    case 2: return "alwaysinline";
    case 3: return "byval";
    case 5: return "inreg";
    case 8: return "nest";
    case 9: return "noalias";
    case 14: return "noinline";
    case 21: return "readonly";
    case 24: return "signext";
    case 29: return "sret";
    case 34: return "zeroext";
    case 52: return "writeonly";
    case 69: return "byref";
    default: return {};
  }
}

std::string terminated_text(Record& record) {
  std::string text = record.text(std::ranges::find(record.rest, 0) - record.rest.begin());
  record.next();
  return text;
}

}  // namespace

ir::CallingConvention convention_of(uint64_t code, Location location) {
  constexpr std::pair<uint64_t, std::string_view> kWords[] = {
      {8, "fastcc"},     {9, "coldcc"},     {75, "spir_func"},     {76, "spir_kernel"},
      {89, "amdgpu_ps"}, {90, "amdgpu_cs"}, {91, "amdgpu_kernel"}, {100, "amdgpu_gfx"}};
  if (code == 0) return ir::CallingConvention::c;
  for (const auto& [number, word] : kWords) {
    if (number == code) return *kConventions.find(word);
  }
  fail(location, "the calling convention {} is not supported; a kernel is amdgpu_kernel", code);
}

void skip_range(Record& record, uint64_t width) {
  const uint64_t words = record.next();
  record.take(width <= 64 ? 1 : (words & low_bits(32)) + (words >> 32));
}

void AttributeLists::read_groups(const Block& block) {
  for (BlockReader in(stream_, block); in.next_record();) {
    Record& record = in.record;
    const uint64_t id = record.next();
    ParameterGroup group{.position = static_cast<uint32_t>(record.next())};
    while (!record.empty()) read_attribute(record, id, group);
    if (group.position != kOfFunction && (!group.flags.empty() || group.alignment != 0))
      parameter_groups_[id] = group;
  }
}

void AttributeLists::read_attribute(Record& record, uint64_t id, ParameterGroup& group) {
  const uint64_t form_code = record.next();
  const auto form = static_cast<Form>(std::min<uint64_t>(form_code, UINT8_MAX));
  const bool is_of_function = group.position == kOfFunction;
  if (form == Form::string || form == Form::string_and_value) {
    const std::string name = terminated_text(record);
    values_.push_back(form == Form::string ? "" : terminated_text(record));
    if (is_of_function) function_groups_[id].set(name, values_.back(), record.location);
    return;
  }
  const uint64_t code = record.next();
  if (code > kLastAttribute) stream_.fail_unknown(record.location, "attribute", code);
  uint64_t argument = 0;
  switch (form) {
    case Form::word:
    case Form::absent_type: break;
    case Form::number:
    case Form::type: argument = record.next(); break;
    case Form::range: skip_range(record, record.next()); break;
    case Form::ranges:
      for (uint64_t count = record.next(), width = record.next(); count > 0; --count)
        skip_range(record, width);
      break;
    default: stream_.fail_unknown(record.location, "form of attribute", form_code);
  }
  const std::string_view word = attribute_word(code);
  if (is_of_function) {
    function_groups_[id].set(word, {}, record.location);
  } else if (code == kAlign) {
    group.alignment = checked_alignment(argument, record.location);
  } else if (const ir::ParameterFlag* flag = kParameterFlags.find(word)) {
    group.flags.set(*flag);
    if (!kFlagsWithPointee.has(*flag)) return;
    if (form != Form::type) stream_.fail_unknown(record.location, "untyped attribute", code);
    group.pointee = argument;
  }
}

void AttributeLists::read_lists(const Block& block) {
  for (BlockReader in(stream_, block); in.next_record();)
    lists_.emplace_back(numbers_.copy(in.record.rest));
}

std::span<const uint64_t> AttributeLists::groups_of(uint64_t list, Location use) const {
  if (list > lists_.size()) fail_damaged(use, "a list of attributes is not defined");
  return list == 0 ? std::span<const uint64_t>() : lists_[list - 1];
}

void AttributeLists::apply(uint64_t list, ir::Signature& signature, Location use) {
  for (const uint64_t id : groups_of(list, use)) {
    const auto found = parameter_groups_.find(id);
    if (found == parameter_groups_.end()) continue;
    const ParameterGroup& group = found->second;
    if (group.position > signature.parameters.size()) continue;
    ir::Parameter& parameter =
        group.position == 0 ? signature.result : signature.parameters[group.position - 1];
    parameter.flags = group.flags;
    parameter.alignment = group.alignment;
    if (group.flags.has_any(kFlagsWithPointee))
      parameter.pointee = types_.value_type(group.pointee, use);
  }
}

void AttributeLists::apply(uint64_t list, ir::Function& function, Location use) {
  apply(list, function.signature, use);
  FunctionAttributes attributes;
  for (const uint64_t id : groups_of(list, use)) attributes.add_group(id);
  attributes.apply(function_groups_, function);
}

}  // namespace wk::llvm::bitcode
