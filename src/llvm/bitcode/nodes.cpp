#include "llvm/bitcode/nodes.h"

namespace wk::llvm::bitcode {

// A node names each item by its number plus one.
class Nodes::Items final : public NodeItems {
 public:
  Items(Nodes& nodes, Record items) : nodes_(nodes), items_(items) {}

  Location location() const override { return items_.location; }
  bool at_end() const override { return items_.empty(); }
  uint64_t integer() override { return decode_signed(number(ConstantCode::integer)); }
  float real() override {
    return std::bit_cast<float>(static_cast<uint32_t>(number(ConstantCode::real)));
  }
  std::string_view string() override { return nodes_.string(items_.next() - 1, location()); }

  std::string_view heading() override {
    const Node* node = nodes_.find(items_.next() - 1, MetadataCode::node);
    const bool has_heading = node != nullptr && !node->numbers.empty() &&
                             nodes_.find(node->numbers[0] - 1, MetadataCode::strings) != nullptr;
    return has_heading ? nodes_.string(node->numbers[0] - 1, location()) : std::string_view();
  }

 private:
  uint64_t number(ConstantCode code) {
    const Node* node = nodes_.find(items_.next() - 1, MetadataCode::value);
    if (node != nullptr && node->numbers.size() == 2) {
      const ir::Type type = nodes_.types_.value_type(node->numbers[0], location());
      Record constant = nodes_.values_.record_of(node->numbers[1], location());
      if (constant.code == static_cast<unsigned>(ConstantCode::null)) return 0;
      if (constant.code == static_cast<unsigned>(code) && (type.is_integer() || type == ir::kF32))
        return constant.next();
    }
    fail(location(), "this metadata must hold {}",
         code == ConstantCode::real ? "a float" : "an integer");
  }

  Nodes& nodes_;
  Record items_;
};

void Nodes::read_kinds(const Block& block) {
  for (BlockReader in(stream_, block); in.next_record();) {
    if (in.record.next() != kinds_.size())
      fail_damaged(in.record.location, "the kinds of metadata are out of order");
    kinds_.push_back(in.record.text());
  }
}

std::string_view Nodes::kind(uint64_t id) const {
  return id < kinds_.size() ? kinds_[id] : std::string_view();
}

void Nodes::read(const Block& block) {
  using enum MetadataCode;
  std::string next_name;
  for (BlockReader in(stream_, block); in.next_record();) {
    Record& record = in.record;
    switch (const auto code = static_cast<MetadataCode>(record.code)) {
      case strings: read_strings(record); break;
      case name: next_name = record.text(); break;
      case named_node:
        for (size_t i = 0; i < record.rest.size(); ++i)
          named_.emplace_back(named_annotation(next_name, i), record.rest[i]);
        named_location_ = record.location;
        break;
      case MetadataCode::kind:
      case global_attachment:
      case index_offset:
      case index: break;
      case distinct_node: nodes_.push_back({node, numbers_.copy(record.rest)}); break;
      case node:
      case value:
      case file:
      case subprogram:
      case lexical_block:
      case lexical_block_file: nodes_.push_back({code, numbers_.copy(record.rest)}); break;
      default:
        if (code > last) stream_.fail_unknown(record.location, "metadata", record.code);
        nodes_.push_back({code});
    }
  }
}

// The blob holds the lengths, as a stream of bits, and then the characters.
void Nodes::read_strings(Record& record) {
  constexpr unsigned kLengthChunk = 6;
  const uint64_t count = record.next();
  const uint64_t offset = record.next();
  const auto require = [&record](bool condition) {
    if (!condition) fail_damaged(record.location, "a string is outside its table");
  };
  require(offset > 0 && offset <= record.blob.size());
  Bits lengths(record.blob.begin(), 0, 8 * offset);
  std::string_view characters = record.blob.substr(offset);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t length = lengths.variable(kLengthChunk);
    require(length <= characters.size());
    nodes_.push_back({.code = MetadataCode::strings, .text = characters.substr(0, length)});
    characters.remove_prefix(length);
  }
}

const Nodes::Node* Nodes::find(uint64_t id, MetadataCode code) const {
  return id < nodes_.size() && nodes_[id].code == code ? &nodes_[id] : nullptr;
}

std::string_view Nodes::string(uint64_t id, Location use) const {
  const Node* node = find(id, MetadataCode::strings);
  if (node == nullptr) fail(use, "this metadata must hold a string");
  return node->text;
}

void Nodes::apply(const Annotation& annotation, uint64_t id, Location use) {
  if (annotation.meaning == Annotation::Meaning::nothing) return;
  const Node* node = find(id, MetadataCode::node);
  if (node == nullptr) fail(use, "this metadata must be a list");
  Items items(*this, {.location = use, .rest = node->numbers});
  apply_annotation(annotation, items, use, module_);
}

void Nodes::apply_named() {
  for (const auto& [annotation, id] : named_) apply(annotation, id, named_location_);
}

std::string_view Nodes::file_name(uint64_t scope) const {
  const auto follow = [this](const Node* node, size_t field, MetadataCode code) {
    return node != nullptr && field < node->numbers.size() ? find(node->numbers[field] - 1, code)
                                                           : nullptr;
  };
  if (scope >= nodes_.size()) return {};
  const size_t file_field = nodes_[scope].code == MetadataCode::subprogram ? 4 : 2;
  const Node* file = follow(&nodes_[scope], file_field, MetadataCode::file);
  const Node* name = follow(file, 1, MetadataCode::strings);
  return name != nullptr ? name->text : "";
}

}  // namespace wk::llvm::bitcode
