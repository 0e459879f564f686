#include "spirv/format/launch_abi.h"

#include <algorithm>
#include <charconv>

namespace wk::spirv {
namespace {

constexpr std::string_view kModule = "wavekiln.module";
constexpr std::string_view kData = "wavekiln.data";
constexpr std::string_view kRelocations = "wavekiln.relocations";
constexpr std::string_view kKernel = "wavekiln.kernel";
constexpr std::string_view kParameter = "wavekiln.parameter";
constexpr size_t kNumbersPerString = 4096;

void write(Writer& writer, std::string_view tag, Words numbers) {
  for (size_t start = 0; start < numbers.size(); start += kNumbersPerString) {
    std::string text(tag);
    for (size_t i = start; i < std::min(numbers.size(), start + kNumbersPerString); ++i) {
      (text += ' ') += std::to_string(numbers[i]);
    }
    writer.add_named(spv::OpString, {writer.new_id()}, text);
  }
}

std::vector<uint32_t> numbers_in(std::string_view text) {
  std::vector<uint32_t> numbers;
  for (size_t space = text.find(' '); space != text.npos; space = text.find(' ', space + 1)) {
    numbers.push_back(~uint32_t{0});
    std::from_chars(text.data() + space + 1, text.data() + text.size(), numbers.back());
  }
  return numbers;
}

// False if the numbers make no sense.
bool read(std::string_view tag, const std::vector<uint32_t>& n, ModuleRecord& record) {
  if (tag == kData) {
    record.initial_words.insert(record.initial_words.end(), n.begin(), n.end());
    return 4 * record.initial_words.size() <= record.variable_bytes;
  }
  if (n.empty() || std::ranges::max(n) > ModuleRecord::kMaxBytes) return false;
  if (tag == kRelocations) {
    record.relocations.insert(record.relocations.end(), n.begin(), n.end());
    return std::ranges::max(n) + 8 <= record.variable_bytes;
  }
  if (tag == kModule && n.size() == 2 && record.variable_bytes == 0) {
    record.shared_word_bytes = n[0];
    record.variable_bytes = n[1];
    return n[0] == 4 || n[0] == 8;
  }
  if (tag == kKernel && n.size() == 9) {
    record.kernels.push_back({n[0], n[1], {n[2], n[3], n[4]}, n[5], n[6], n[7], n[8]});
    return n[1] != 0;
  }
  if (tag != kParameter || n.size() != 3 || record.kernels.empty()) return false;
  const auto kind = static_cast<KernelRecord::ParameterKind>(n[0]);
  record.kernels.back().parameters.push_back({kind, n[1], n[2]});
  return kind <= KernelRecord::ParameterKind::local &&
         n[1] + n[2] <= record.kernels.back().hidden_arguments_offset;
}

}  // namespace

void write_record(const ModuleRecord& record, Writer& writer) {
  write(writer, kModule, {record.shared_word_bytes, record.variable_bytes});
  write(writer, kData, record.initial_words);
  write(writer, kRelocations, record.relocations);
  for (const KernelRecord& kernel : record.kernels) {
    const auto [x, y, z] = kernel.required_group_size;
    write(writer, kKernel,
          {kernel.function, kernel.max_group_size, x, y, z, kernel.shared_bytes,
           kernel.private_bytes, kernel.hidden_arguments_offset, kernel.wave_size});
    for (const auto [kind, offset, size] : kernel.parameters) {
      write(writer, kParameter, {static_cast<uint32_t>(kind), offset, size});
    }
  }
}

std::optional<ModuleRecord> read_record(const Binary& binary) {
  std::optional<ModuleRecord> record;
  for (const Instruction& instruction : binary.instructions()) {
    if (instruction.opcode != spv::OpString) continue;
    const std::string_view text = instruction.string(0);
    const std::string_view tag = text.substr(0, text.find(' '));
    if (tag == kModule && !record) record.emplace();
    if (record && text.starts_with("wavekiln.") && !read(tag, numbers_in(text), *record)) {
      fail(instruction.location, "this record of how to launch the module is garbled");
    }
  }
  return record;
}

}  // namespace wk::spirv
