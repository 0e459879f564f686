// Metadata. Every record is counted, and only those that annotations and lines need are kept.
#pragma once

#include "llvm/annotations.h"
#include "llvm/bitcode/values.h"

namespace wk::llvm::bitcode {

class Nodes {
 public:
  Nodes(Bitstream& stream, ir::Module& module, Types& types, Values& values)
      : stream_(stream), module_(module), types_(types), values_(values) {}

  void read_kinds(const Block& block);
  void read(const Block& block);
  void apply_named();

  // A function's own nodes follow the module's, and end with it.
  size_t count() const { return nodes_.size(); }
  void forget_from(size_t count) { nodes_.resize(count); }

  std::string_view kind(uint64_t id) const;
  std::string_view string(uint64_t id, Location use) const;
  void apply(const Annotation& annotation, uint64_t id, Location use);
  // Of a scope of debug information. Empty if it names none.
  std::string_view file_name(uint64_t scope) const;

 private:
  class Items;

  struct Node {
    MetadataCode code = MetadataCode::last;
    std::span<const uint64_t> numbers;
    std::string_view text;
  };

  void read_strings(Record& record);
  const Node* find(uint64_t id, MetadataCode code) const;

  Bitstream& stream_;
  ir::Module& module_;
  Types& types_;
  Values& values_;
  std::vector<Node> nodes_;
  std::vector<std::string> kinds_;
  std::vector<std::pair<Annotation, uint64_t>> named_;
  Location named_location_;
  Arena numbers_;
};

}  // namespace wk::llvm::bitcode
