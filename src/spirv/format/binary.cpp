#include "spirv/format/binary.h"

#include <algorithm>
#include <cstring>

namespace wk::spirv {
namespace {

constexpr uint32_t kNewestVersion = 0x10600;

Location at_word(size_t offset) { return {static_cast<uint32_t>(4 * offset)}; }

std::vector<uint32_t> to_words(std::string_view bytes) {
  if (bytes.size() % 4 != 0) fail(at_word(bytes.size() / 4), "the module ends inside a word");
  std::vector<uint32_t> words(bytes.size() / 4);
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  if (!words.empty() && words[0] != spv::MagicNumber) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

}  // namespace

std::string_view Instruction::string(size_t index) const {
  const std::span<const uint32_t> rest = from(index);
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

Binary::Binary(std::string_view bytes) : Binary(to_words(bytes)) {}

Binary::Binary(std::vector<uint32_t> words, std::span<const Location> origins)
    : words_(std::move(words)) {
  check_header();
  definitions_.resize(bound());
  instructions_.reserve(words_.size() / 3);
  for (size_t offset = kHeaderWords; offset < words_.size();) {
    const Location location = origins.empty() ? at_word(offset) : origins[instructions().size()];
    const size_t length = words_[offset] >> spv::WordCountShift;
    if (length == 0) fail(location, "this instruction has a length of zero");
    if (length > words_.size() - offset) {
      fail(location, "this instruction has {} words, but the module ends after {}", length,
           words_.size() - offset);
    }
    add_instruction({&words_[offset], length}, location);
    offset += length;
  }
  std::ranges::sort(decorations_);
  is_decorated_.resize(bound());
  for (const Decoration& decoration : decorations_) {
    if (decoration.target < bound()) is_decorated_[decoration.target] = true;
  }
}

void Binary::check_header() const {
  if (words_.size() < kHeaderWords) fail(at_word(words_.size()), "the module ends in its header");
  if (words_[0] != spv::MagicNumber) fail(at_word(0), "this is not SPIR-V's magic number");
  if (version() < 0x10000 || version() > kNewestVersion || (version() & 0xff) != 0) {
    fail(at_word(1), "{:#x} is not a version from SPIR-V 1.0 to 1.6", version());
  }
  if (bound() == 0 || bound() > kMaxBound) {
    fail(at_word(3), "the bound on ids is {}, and must be from 1 to {}", bound(), kMaxBound);
  }
}

void Binary::add_instruction(std::span<const uint32_t> words, Location location) {
  const InstructionRule* rule = find_instruction(words[0] & spv::OpCodeMask);
  if (rule == nullptr) {
    fail(location, "opcode {} is not an instruction of compute shaders",
         words[0] & spv::OpCodeMask);
  }
  const size_t head = 1 + (rule->has_type() ? 1 : 0) + (rule->has_result() ? 1 : 0);
  if (words.size() < head) fail(location, "Op{} has no room for its result", rule->name);
  const Instruction instruction{static_cast<spv::Op>(rule->opcode), rule->has_type() ? words[1] : 0,
                                rule->has_result() ? words[head - 1] : 0, location,
                                words.subspan(head)};
  if (rule->has_result()) {
    const Id id = instruction.result;
    if (id == 0 || id >= bound()) fail(location, "%{} is outside the bound of {}", id, bound());
    if (definitions_[id] != 0) fail(location, "%{} is defined twice", id);
    definitions_[id] = instructions_.size();
  } else if (instruction.opcode == spv::OpDecorate) {
    decorations_.push_back({instruction[0], kNoMember, instruction[1], instruction[2]});
  } else if (instruction.opcode == spv::OpMemberDecorate) {
    decorations_.push_back({instruction[0], instruction[1], instruction[2], instruction[3]});
  }
  instructions_.push_back(instruction);
}

std::string_view Binary::bytes() const {
  return {reinterpret_cast<const char*>(words_.data()), 4 * words_.size()};
}

const Instruction& Binary::scalar_of(Id type) const {
  const Instruction& whole = (*this)[type];
  return whole.opcode == spv::OpTypeVector ? (*this)[whole[0]] : whole;
}

uint32_t Binary::lanes_of(Id type) const {
  return (*this)[type].opcode == spv::OpTypeVector ? (*this)[type][1] : 1;
}

std::optional<uint32_t> Binary::decoration(Id target, spv::Decoration kind, uint32_t member) const {
  if (target >= bound() || !is_decorated_[target]) return std::nullopt;
  const Decoration key{target, member, kind, 0};
  const auto found = std::ranges::lower_bound(decorations_, key);
  if (found == decorations_.end() || found->target != target || found->member != member ||
      found->kind != key.kind) {
    return std::nullopt;
  }
  return found->parameter;
}

std::optional<uint64_t> Binary::constant(Id id) const {
  switch ((*this)[id].opcode) {
    case spv::OpConstant:
    case spv::OpSpecConstant: return (*this)[id].wide(0);
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return 1;
    case spv::OpConstantNull:
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: return 0;
    default: return std::nullopt;
  }
}

void Binary::set_constant(Id id, uint64_t bits) {
  Instruction& instruction = instructions_[definitions_[id]];
  uint32_t* operands = words_.data() + (instruction.operands.data() - words_.data());
  if (instruction.opcode == spv::OpSpecConstant) {
    std::memcpy(operands, &bits, std::min(sizeof bits, instruction.operands.size_bytes()));
    return;
  }
  instruction.opcode = bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
  operands[-3] = 3 << spv::WordCountShift | instruction.opcode;
}

}  // namespace wk::spirv
