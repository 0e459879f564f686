#include "spirv/format/writer.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace wk::spirv {
namespace {

constexpr size_t kMaxInstructionWords = 0xffff;

template <class T>
void append(std::vector<T>& to, std::span<const T> items) {
  to.insert(to.end(), items.begin(), items.end());
}

// Aggregates and pointers may be declared twice, to be decorated differently.
bool must_be_unique(spv::Op opcode) {
  return (opcode >= spv::OpTypeVoid && opcode <= spv::OpTypeMatrix) ||
         opcode == spv::OpTypeFunction;
}

}  // namespace

Section section_of(spv::Op opcode) {
  switch (opcode) {
    case spv::OpCapability: return Section::capabilities;
    case spv::OpExtension: return Section::extensions;
    case spv::OpExtInstImport: return Section::imports;
    case spv::OpMemoryModel: return Section::memory_model;
    case spv::OpEntryPoint: return Section::entry_points;
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: return Section::execution_modes;
    case spv::OpString:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension: return Section::strings;
    case spv::OpName:
    case spv::OpMemberName: return Section::names;
    case spv::OpModuleProcessed: return Section::processes;
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString:
    case spv::OpMemberDecorate:
    case spv::OpMemberDecorateString: return Section::annotations;
    case spv::OpUndef:
    case spv::OpVariable:
    case spv::OpExtInst:
    case spv::OpLine:
    case spv::OpNoLine: return Section::globals;
    default:
      return opcode >= spv::OpTypeVoid && opcode <= spv::OpSpecConstantOp ? Section::globals
                                                                          : Section::functions;
  }
}

void append_string(std::vector<uint32_t>& words, std::string_view text) {
  const size_t start = words.size();
  words.resize(start + word_count(text));
  std::ranges::copy(text, reinterpret_cast<char*>(&words[start]));
}

Writer::Writer(const Binary& binary, bool (*keeps)(const Instruction&)) : bound_(binary.bound()) {
  Section section = Section::capabilities;
  for (const Instruction& instruction : binary.instructions()) {
    if (!keeps(instruction)) continue;
    section = std::max(section, section_of(instruction.opcode));
    if (must_be_unique(instruction.opcode)) {
      grow_table();
      slot_for(instruction.opcode, 0, instruction.operands) = {
          static_cast<uint32_t>(stream(section).words.size()), instruction.result};
    }
    const size_t head = (instruction.type != 0 ? 1 : 0) + (instruction.result != 0 ? 1 : 0);
    add(section, instruction.opcode, {instruction.operands.data() - head, head},
        instruction.operands);
  }
}

void Writer::add(Section section, spv::Op opcode, Words head, Words operands) {
  const size_t length = 1 + head.size() + operands.size();
  if (length > kMaxInstructionWords) {
    fail(origin_, "a SPIR-V instruction has at most {} words", kMaxInstructionWords);
  }
  Stream& to = stream(section);
  to.words.push_back(length << spv::WordCountShift | opcode);
  for (const uint32_t word : head) to.words.push_back(word);
  for (const uint32_t word : operands) to.words.push_back(word);
  if (origin_.known()) to.origins.push_back(origin_);
}

void Writer::add_named(spv::Op opcode, Words before, std::string_view text, Words after) {
  std::vector<uint32_t> head(before.begin(), before.end());
  append_string(head, text);
  add(section_of(opcode), opcode, head, after);
}

void Writer::require(spv::Capability capability) {
  const std::vector<uint32_t>& words = stream(Section::capabilities).words;
  if (std::ranges::count(words, static_cast<uint32_t>(capability)) == 0) {
    add(Section::capabilities, spv::OpCapability, {capability});
  }
}

void Writer::decorate(Id target, spv::Decoration decoration, Words parameters) {
  add(Section::annotations, spv::OpDecorate, {target, decoration}, parameters);
}

Id Writer::glsl_set() {
  if (glsl_set_ == 0) add_named(spv::OpExtInstImport, {glsl_set_ = new_id()}, kGlslSet);
  return glsl_set_;
}

Writer::Interned& Writer::slot_for(spv::Op opcode, Id type, Words operands) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t hash = uint64_t{type} << 16 | opcode;
  for (const uint32_t word : operands) hash = hash * kGoldenRatio + word;
  const size_t head = type != 0 ? 3 : 2;
  const uint32_t first_word = (head + operands.size()) << spv::WordCountShift | opcode;
  for (size_t i = hash * kGoldenRatio >> 32;; ++i) {
    Interned& slot = interned_[i & (interned_.size() - 1)];
    if (slot.id == 0) return slot;
    const uint32_t* words = &stream(Section::globals).words[slot.offset];
    if (words[0] == first_word && (type == 0 || words[1] == type) &&
        std::equal(operands.begin(), operands.end(), words + head)) {
      return slot;
    }
  }
}

// Makes room for one more.
void Writer::grow_table() {
  if (2 * ++interned_count_ < interned_.size()) return;
  for (const Interned old : std::exchange(interned_, std::vector<Interned>(4 * interned_.size()))) {
    if (old.id == 0) continue;
    const uint32_t* words = &stream(Section::globals).words[old.offset];
    const bool has_type = words[1] != old.id;
    slot_for(static_cast<spv::Op>(words[0] & spv::OpCodeMask), has_type ? words[1] : 0,
             {words + (has_type ? 3 : 2), words + (words[0] >> spv::WordCountShift)}) = old;
  }
}

Id Writer::intern(spv::Op opcode, Id type, Words operands) {
  if (const Id known = slot_for(opcode, type, operands).id) return known;
  grow_table();
  const auto offset = static_cast<uint32_t>(stream(Section::globals).words.size());
  const Id id = declare(opcode, type, operands);
  slot_for(opcode, type, operands) = {offset, id};
  return id;
}

Id Writer::declare(spv::Op opcode, Id type, Words operands) {
  const std::array head{type, new_id()};
  add(Section::globals, opcode, std::span(head).subspan(type != 0 ? 0 : 1), operands);
  return head[1];
}

void Writer::begin_function(Id id, Id result, Words parameter_types, Words parameters,
                            uint32_t control) {
  std::vector<Id> signature{result};
  append<Id>(signature, parameter_types);
  add(Section::functions, spv::OpFunction,
      {result, id, control, type(spv::OpTypeFunction, signature)});
  for (size_t i = 0; i < parameters.size(); ++i) {
    add(Section::functions, spv::OpFunctionParameter, {parameter_types[i], parameters[i]});
  }
  add(Section::variables, spv::OpLabel, {entry_label_ = new_id()});
}

Id Writer::variable(Id pointee) {
  const Id id = new_id();
  add(Section::variables, spv::OpVariable,
      {pointer_type(spv::StorageClassFunction, pointee), id, spv::StorageClassFunction});
  return id;
}

Id Writer::value(spv::Op opcode, Id type, Words operands) {
  const Id id = new_id();
  add(Section::code, opcode, {type, id}, operands);
  return id;
}

Id Writer::glsl(uint32_t number, Id type, Words operands) {
  const Id id = new_id();
  add(Section::code, spv::OpExtInst, {type, id, glsl_set(), number}, operands);
  return id;
}

void Writer::end_function() {
  const bool is_defined = !stream(Section::code).words.empty();
  for (const Section section : {Section::variables, Section::code}) {
    Stream& part = stream(section);
    if (is_defined) {
      append<uint32_t>(stream(Section::functions).words, part.words);
      append<Location>(stream(Section::functions).origins, part.origins);
    }
    part.words.clear();
    part.origins.clear();
  }
  add(Section::functions, spv::OpFunctionEnd, {});
}

std::vector<uint32_t> Writer::words(uint32_t version) const {
  if (bound_ > Binary::kMaxBound) {
    fail({}, "the module needs more than SPIR-V's {} ids; split it", Binary::kMaxBound - 1);
  }
  std::vector<uint32_t> words{spv::MagicNumber, version, 0, bound_, 0};
  for (const Stream& part : streams_) append<uint32_t>(words, part.words);
  return words;
}

Binary Writer::finish(uint32_t version) const {
  std::vector<Location> origins;
  for (const Stream& part : streams_) append<Location>(origins, part.origins);
  return Binary(words(version), origins);
}

}  // namespace wk::spirv
