// Keys are sorted, as llvm-mc sorts them, so that assembly and objects give the same note.
#include "amdgpu/object/metadata.h"

#define MSGPACK_NO_BOOST
#include <msgpack/pack.hpp>

#include "amdgpu/object/descriptor.h"
#include "support/strings.h"

namespace wk::amdgpu {
namespace {

// The document in the order of its text. A map or a list is followed by its members.
struct Item {
  enum class Kind : uint8_t { number, boolean, text, list, map };

  Kind kind;
  uint8_t depth;
  uint32_t number = 0;   // Of a map or a list: how many members it has.
  std::string_view key;  // Empty in a list.
  std::string_view text;
  std::string_view suffix;
};

class Document {
 public:
  using Kind = Item::Kind;

  explicit Document(const Program& program) {
    constexpr size_t kItemsOfKernel = 24;
    constexpr size_t kItemsOfArgument = 6;
    size_t count = kItemsOfKernel;
    for (const Symbol& symbol : program.symbols)
      count +=
          symbol.kernel ? kItemsOfKernel + kItemsOfArgument * symbol.kernel->arguments.size() : 0;
    items_.reserve(count);
  }

  void number(std::string_view key, uint32_t value) { add(Kind::number, key).number = value; }
  void boolean(std::string_view key, bool value) { add(Kind::boolean, key).number = value ? 1 : 0; }
  void text(std::string_view key, std::string_view value, std::string_view suffix = {}) {
    Item& item = add(Kind::text, key);
    item.text = value;
    item.suffix = suffix;
  }
  template <class AddMembers>
  void group(Kind kind, std::string_view key, AddMembers add_members) {
    add(kind, key);
    open_.push_back(items_.size() - 1);
    add_members();
    open_.pop_back();
  }
  void numbers(std::string_view key, std::span<const uint32_t> values) {
    group(Kind::list, key, [&] {
      for (const uint32_t value : values) number({}, value);
    });
  }

  const std::vector<Item>& items() const { return items_; }

 private:
  Item& add(Kind kind, std::string_view key) {
    if (!open_.empty()) ++items_[open_.back()].number;
    return items_.emplace_back(
        Item{.kind = kind, .depth = static_cast<uint8_t>(open_.size()), .key = key});
  }

  std::vector<Item> items_;
  std::vector<size_t> open_;
};

void describe_argument(const KernelArgument& argument, Document& document) {
  if (!argument.address_space.empty()) document.text(".address_space", argument.address_space);
  if (!argument.name.empty()) document.text(".name", argument.name);
  document.number(".offset", argument.offset);
  if (argument.pointee_align != 0) document.number(".pointee_align", argument.pointee_align);
  document.number(".size", argument.size);
  document.text(".value_kind", argument.value_kind);
}

void describe_kernel(std::string_view name, const Kernel& kernel, const Program& program,
                     Document& document) {
  const Target& target = program.target;
  const bool is_recent = program.code_object_version >= 5;
  const KernelDescriptor& descriptor = kernel.descriptor;
  if (target.has(Feature::agprs)) document.number(".agpr_count", descriptor.agprs);
  document.group(Item::Kind::list, ".args", [&] {
    for (const KernelArgument& argument : kernel.arguments) {
      document.group(Item::Kind::map, {}, [&] { describe_argument(argument, document); });
    }
  });
  document.number(".group_segment_fixed_size", descriptor.lds_bytes);
  document.number(".kernarg_segment_align", kernel.kernarg_align);
  document.number(".kernarg_segment_size", descriptor.kernarg_bytes);
  document.number(".max_flat_workgroup_size", kernel.max_group_size);
  document.text(".name", name);
  document.number(".private_segment_fixed_size", descriptor.private_bytes);
  if (kernel.required_group_size[0] != 0)
    document.numbers(".reqd_workgroup_size", kernel.required_group_size);
  document.number(".sgpr_count", total_sgprs(descriptor, target));
  document.number(".sgpr_spill_count", kernel.spilled_sgprs);
  document.text(".symbol", name, kDescriptorSuffix);
  if (is_recent && kernel.uniform_group_size) document.number(".uniform_work_group_size", 1);
  if (is_recent) document.boolean(".uses_dynamic_stack", descriptor.uses_dynamic_stack);
  document.number(".vgpr_count", total_vgprs(descriptor, target));
  document.number(".vgpr_spill_count", kernel.spilled_vgprs);
  document.number(".wavefront_size", target.wave_size());
  if (is_recent && target.generation() >= Generation::gfx10) {
    document.number(".workgroup_processor_mode", target.has(Feature::cu_mode) ? 0 : 1);
  }
}

// The result refers to its arguments.
Document describe(const Program& program, std::string_view target) {
  Document document(program);
  document.group(Item::Kind::map, {}, [&] {
    document.group(Item::Kind::list, "amdhsa.kernels", [&] {
      for (const Symbol& symbol : program.symbols) {
        if (!symbol.kernel) continue;
        document.group(Item::Kind::map, {},
                       [&] { describe_kernel(symbol.name, *symbol.kernel, program, document); });
      }
    });
    document.text("amdhsa.target", target);
    document.numbers("amdhsa.version", std::array{1U, program.code_object_version >= 5 ? 2U : 1U});
  });
  return document;
}

struct ByteSink {
  std::string bytes;

  void write(const char* data, size_t size) { bytes.append(data, size); }
};

// Without the tag, a name such as "n" or "12" would not be read as a string.
void append_yaml_string(const Item& item, std::string& text) {
  text += "!str \"";
  for (const char c : item.text) {
    const auto byte = static_cast<unsigned char>(c);
    byte < ' ' || byte == 0x7f || c == '"' || c == '\\' ? append(text, "\\x{:02x}", byte)
                                                        : text.push_back(c);
  }
  (text += item.suffix) += '"';
}

}  // namespace

std::string target_name(const Target& target) { return "amdgcn-amd-amdhsa--" + target.id(); }

std::string encode_metadata(const Program& program) {
  const std::string target = target_name(program.target);
  const Document document = describe(program, target);
  ByteSink sink;
  msgpack::packer<ByteSink> packer(sink);
  const auto pack_text = [&](std::string_view text, std::string_view suffix = {}) {
    packer.pack_str(text.size() + suffix.size());
    (sink.bytes += text) += suffix;
  };
  for (const Item& item : document.items()) {
    if (!item.key.empty()) pack_text(item.key);
    switch (item.kind) {
      case Item::Kind::number: packer.pack_uint32(item.number); break;
      case Item::Kind::boolean: item.number != 0 ? packer.pack_true() : packer.pack_false(); break;
      case Item::Kind::text: pack_text(item.text, item.suffix); break;
      case Item::Kind::list: packer.pack_array(item.number); break;
      case Item::Kind::map: packer.pack_map(item.number); break;
    }
  }
  return std::move(sink.bytes);
}

void print_metadata(const Program& program, std::string& text) {
  const std::string target = target_name(program.target);
  const Document document = describe(program, target);
  bool continues_line = false;  // A map in a list starts on the line of its dash.
  for (const Item& item : std::span(document.items()).subspan(1)) {
    if (!continues_line) text.append(size_t{2} * (item.depth - 1), ' ');
    item.key.empty() ? append(text, "- ") : append(text, "{}: ", item.key);
    continues_line = item.kind == Item::Kind::map;
    switch (item.kind) {
      case Item::Kind::number: append(text, "{}", item.number); break;
      case Item::Kind::boolean: append(text, "{}", item.number != 0); break;
      case Item::Kind::text: append_yaml_string(item, text); break;
      case Item::Kind::list: item.number == 0 ? append(text, "[]") : text.pop_back(); break;
      case Item::Kind::map: continue;
    }
    text += '\n';
  }
}

}  // namespace wk::amdgpu
