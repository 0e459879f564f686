#include "llvm/metadata.h"

#include "llvm/literals.h"

namespace wk::llvm {
namespace {

class TextItems final : public NodeItems {
 public:
  TextItems(Cursor& in, MetadataReader& reader) : in_(in), reader_(reader) {}

  Location location() const override { return in_.location(); }
  bool at_end() const override { return in_.peek() == '}'; }
  uint64_t integer() override {
    if (!in_.accept("i64")) in_.expect("i32");
    return item(read_scalar_literal(in_, ir::kI64));
  }
  float real() override {
    in_.expect("float");
    return item(std::bit_cast<float>(static_cast<uint32_t>(read_scalar_literal(in_, ir::kF32))));
  }
  std::string_view string() override {
    in_.expect('!');
    return item(in_.string());
  }

  std::string_view heading() override { return item(reader_.read_heading()); }

 private:
  template <class T>
  T item(T value) {
    in_.accept(',');
    return value;
  }

  Cursor& in_;
  MetadataReader& reader_;
};

}  // namespace

void MetadataReader::read_definition() {
  const Name name = in_.name();
  in_.expect('=');
  if (name.is_numbered()) {
    in_.accept("distinct");
    Location& node = nodes_[name];
    if (node.known()) fail(name.location, "'!{}' is defined twice", name.number);
    node = in_.location();
    skip_node();
    return;
  }
  in_.expect('!');
  in_.expect('{');
  if (in_.peek() != '}') {
    size_t index = 0;
    do read_node(named_annotation(name.text, index++));
    while (in_.accept(','));
  }
  in_.expect('}');
}

// !{...} or !DIKind(...)
void MetadataReader::skip_node() {
  in_.expect('!');
  in_.advance(in_.peek_word().size());
  if (in_.peek() != '{' && in_.peek() != '(') in_.fail_expecting("a metadata node");
  in_.skip_group();
}

void MetadataReader::read_node(const Annotation& annotation) {
  if (annotation.meaning != Annotation::Meaning::nothing)
    uses_.push_back({annotation, in_.location()});
  if (in_.peek() != '!' || !is_digit(in_.peek(1))) return skip_node();
  const Name name = in_.name();
  if (!nodes_[name].known()) early_uses_.push_back(name);
}

void MetadataReader::read_attachment(ir::Function* function, ir::Value first_value) {
  if (in_.peek() != '!') in_.fail_expecting("metadata");
  const std::string_view kind = in_.name().text;
  if (function == nullptr) return read_node();
  if (!first_value) return read_node(function_annotation(kind, *function));
  read_node(instruction_annotation(kind, *function, first_value, {function->body.value_count()}));
}

void MetadataReader::apply_uses(ir::Module& module) {
  for (const Name& name : std::exchange(early_uses_, {})) {
    if (!nodes_[name].known()) fail(name.location, "'!{}' is not defined", name.spelling());
  }
  TextItems items(in_, *this);
  for (const Use& use : uses_) {
    open(use.node);
    apply_annotation(use.annotation, items, use.node, module);
  }
  uses_.clear();
}

std::string_view MetadataReader::read_heading() {
  if (in_.peek() != '!' || !is_digit(in_.peek(1))) return {};
  const Location definition = nodes_[in_.name()];
  if (!definition.known()) return {};
  const Location after = in_.location();
  in_.seek(definition);
  const bool has_heading =
      in_.accept('!') && in_.accept('{') && in_.accept('!') && in_.peek() == '"';
  const std::string_view heading = has_heading ? in_.string() : std::string_view();
  in_.seek(after);
  return heading;
}

// Moves to the node's first item.
void MetadataReader::open(Location node) {
  in_.seek(node);
  if (is_digit(in_.peek(1))) in_.seek(nodes_[in_.name()]);
  in_.expect('!');
  in_.expect('{');
}

}  // namespace wk::llvm
