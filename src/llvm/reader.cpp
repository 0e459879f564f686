#include "llvm/reader.h"

#include <set>

#include "llvm/attributes.h"
#include "llvm/body_reader.h"
#include "llvm/keywords.h"
#include "support/parallel.h"

namespace wk::llvm {
namespace {

using ir::Type;
using ir::Value;

// What comes before the type in any global's header.
struct Prefix {
  ir::Linkage linkage = ir::Linkage::external;
  ir::Visibility visibility = ir::Visibility::default_visibility;
  bool is_declaration = false;  // Of a variable.
};

class ModuleReader {
 public:
  ModuleReader(const Source& source, std::span<const Alias> known_aliases)
      : source_(source), in_(source), globals_(in_, module_, known_aliases) {}

  // Passes over the functions' bodies.
  void read_entities() {
    while (!in_.at_end()) read_entity();
  }
  // Fails if one that has been passed is wrong in itself, whatever else is defined.
  void check_bodies() {
    const std::unique_ptr<BodyReader> reader = body_reader();
    for (const BodyText& body : bodies_) reader->read_instructions(body);
  }
  const GlobalNames& globals() const { return globals_; }

  ir::Module finish() {
    globals_.seal();
    types_.finish();
    read_bodies();
    metadata_.apply_uses(module_);
    for (const auto& [function, attributes] : function_attributes_)
      attributes.apply(groups_, *function);
    for (ir::Global& global : module_.globals) {
      if (kept_comdats_.contains(global.comdat)) global.comdat.clear();
    }
    return std::move(module_);
  }

 private:
  std::unique_ptr<BodyReader> body_reader() {
    return std::make_unique<BodyReader>(source_, module_, callees_, types_, globals_, metadata_);
  }

  void read_bodies() {
    share_work_with(
        sizes_of(bodies_, &BodyText::expected_values), [this] { return body_reader(); },
        [this](BodyReader& reader, size_t index) { reader.read(bodies_[index]); });
  }

  void read_entity() {
    const Location start = in_.location();
    switch (in_.peek()) {
      case '!': return metadata_.read_definition();
      case '@': return read_variable_or_alias();
      case '%': return types_.read_definition();
      case '$': return read_comdat();
      case '^': return skip_line();  // A summary for ThinLTO.
      default: break;
    }
    if (in_.accept("define")) return read_function(true);
    if (in_.accept("declare")) return read_function(false);
    if (in_.accept("attributes")) return read_attribute_group();
    if (in_.accept("target")) return read_target();
    if (in_.accept("uselistorder") || in_.accept("uselistorder_bb")) return skip_line();
    if (in_.accept("source_filename")) {
      in_.expect('=');
      in_.string();
    } else if (in_.accept("module")) {
      in_.expect("asm");
      if (!in_.string().empty()) fail(start, "assembly outside functions is not supported");
    } else {
      in_.fail_expecting("a function, a variable, a type, attributes or metadata");
    }
  }

  void skip_line() { in_.advance(std::min(in_.rest().find('\n'), in_.rest().size())); }

  void read_target() {
    const bool is_triple = in_.accept("triple");
    if (!is_triple) in_.expect("datalayout");
    in_.expect('=');
    const Location start = in_.location();
    const std::string_view text = in_.string();
    if (is_triple) {
      module_.triple = text;
      module_.triple_location = start;
    } else {
      module_.layout.set_data_layout(text, start);
    }
  }

  void read_comdat() {
    const Name name = in_.name();
    in_.expect('=');
    in_.expect("comdat");
    if (in_.accept("nodeduplicate") || in_.accept("noduplicates")) {
      kept_comdats_.emplace(name.text);
    } else {
      in_.advance(in_.peek_word().size());
    }
  }

  void read_attribute_group() {
    in_.expect('#');
    FunctionAttributes& group = groups_[in_.number()];
    in_.expect('=');
    in_.expect('{');
    group.read(in_);
    if (!in_.accept('}')) in_.fail_expecting("an attribute or '}'");
  }

  Prefix read_prefix() {
    Prefix prefix;
    const std::string_view linkage = in_.peek_word();
    prefix.is_declaration = linkage == "external" || linkage == "extern_weak";
    if (const auto* word = in_.accept_from(kLinkages)) prefix.linkage = *word;
    if (!in_.accept("dso_local")) in_.accept("dso_preemptable");
    if (const auto* word = in_.accept_from(kVisibilities)) prefix.visibility = *word;
    if (!in_.accept("dllimport")) in_.accept("dllexport");
    return prefix;
  }

  void skip_unnamed_addr() {
    if (!in_.accept("local_unnamed_addr")) in_.accept("unnamed_addr");
  }

  // One of the clauses that say where a linker should put a global.
  bool accept_placement(const Name& owner, std::string& comdat) {
    if (in_.accept("section") || in_.accept("partition") || in_.accept("code_model")) {
      in_.string();
      return true;
    }
    if (!in_.accept("comdat")) return false;
    comdat = owner.text;
    if (!in_.accept('(')) return true;
    if (in_.peek() != '$') in_.fail_expecting("the name of a comdat");
    comdat = in_.name().text;
    in_.expect(')');
    return true;
  }

  ir::Global& define(const Name& name, AddressSpace space, const Prefix& prefix) {
    ir::Global& global = module_.globals[globals_.define(name, space)];
    global.linkage = prefix.linkage;
    global.visibility = prefix.visibility;
    return global;
  }

  void read_variable_or_alias() {
    const Name name = in_.name();
    in_.expect('=');
    const Prefix prefix = read_prefix();
    if (in_.accept("thread_local")) fail(name.location, "thread-local variables are not supported");
    skip_unnamed_addr();
    if (in_.accept("ifunc")) fail(name.location, "an ifunc is not supported");
    if (in_.accept("alias")) return read_alias(name);
    read_variable(name, prefix);
  }

  void read_alias(const Name& name) {
    types_.any_type();
    if (in_.peek() == '(') in_.skip_group();
    in_.expect(',');
    globals_.define_alias(name, in_.location());
    values_.alias_target();
    std::string comdat;
    if (in_.accept(',') && !accept_placement(name, comdat)) in_.fail_expecting("'partition'");
  }

  void read_variable(const Name& name, const Prefix& prefix) {
    AddressSpace space = AddressSpace::flat;
    types_.accept_address_space(space);
    const bool externally_initialized = in_.accept("externally_initialized");
    const bool is_constant = in_.accept("constant");
    if (!is_constant && !in_.accept("global")) in_.fail_expecting("'global' or 'constant'");
    const Type type = prefix.is_declaration ? declared_type(module_.layout, types_.any_type())
                                            : types_.value_type();
    if (!is_reserved(name.text)) define(name, space, prefix);
    const Value initializer = prefix.is_declaration ? Value{} : values_.constant(type);
    std::string comdat;
    const uint32_t alignment = read_variable_clauses(name, comdat);
    if (is_reserved(name.text))
      return apply_reserved_variable(module_, name.text, initializer, name.location);

    ir::Global& global = module_.globals[globals_.use(name, space)];
    global.type = type;
    global.initializer = initializer;
    global.is_constant = is_constant;
    global.externally_initialized = externally_initialized;
    global.alignment = alignment;
    global.comdat = std::move(comdat);
  }

  // Gives the alignment.
  uint32_t read_variable_clauses(const Name& name, std::string& comdat) {
    uint32_t alignment = 0;
    while (in_.accept(',')) {
      const std::string_view word = in_.peek_word();
      if (in_.peek() == '!') {
        metadata_.read_attachment(nullptr);
      } else if (in_.accept("align")) {
        alignment = read_alignment(in_);
      } else if (word.starts_with("no_sanitize_") || word.starts_with("sanitize_")) {
        in_.advance(word.size());
      } else if (!accept_placement(name, comdat)) {
        in_.fail_expecting("'align', 'section', 'comdat' or metadata");
      }
    }
    skip_call_attributes(in_);
    return alignment;
  }

  void read_function(bool has_body) {
    while (!has_body && in_.peek() == '!') metadata_.read_attachment(nullptr);
    const Prefix prefix = read_prefix();
    auto owner = std::make_unique<ir::Function>();
    ir::Function& function = *owner;
    function.signature.convention = read_calling_convention(in_);
    read_parameter_attributes(in_, types_, function.signature.result);
    const Location result_start = in_.location();
    function.signature.result.type = types_.any_type();
    if (in_.peek() != '@') in_.fail_expecting("the function's name");
    const Name name = in_.name();
    if (is_reserved(name.text)) return skip_intrinsic_declaration(name, has_body);
    if (function.signature.result.type == kOpaqueType) {
      fail(result_start, "a function cannot return this type");
    }

    std::vector<Name> parameters = read_parameters(function);
    FunctionAttributes attributes;
    std::string comdat;
    ir::Global& global = define(name, read_function_clauses(name, attributes, comdat), prefix);
    global.comdat = std::move(comdat);
    global.alignment = attributes.alignment();
    global.function = std::move(owner);
    function_attributes_.emplace_back(&function, std::move(attributes));
    if (!has_body) return;

    while (in_.peek() == '!') metadata_.read_attachment(&function);
    if (in_.peek() != '{') in_.fail_expecting("an attribute or '{'");
    BodyText& body = bodies_.emplace_back(
        BodyText{&function, std::move(parameters), in_.location(), in_.location()});
    in_.skip_body();
    body.end = in_.location();
  }

  // Each call says all that is needed, and an intrinsic that is never called does no harm.
  void skip_intrinsic_declaration(const Name& name, bool has_body) {
    if (has_body) fail(name.location, "names that start with 'llvm.' are reserved for intrinsics");
    if (in_.peek() != '(') in_.fail_expecting("'('");
    in_.skip_group();
    FunctionAttributes attributes;
    std::string comdat;
    read_function_clauses(name, attributes, comdat);
  }

  std::vector<Name> read_parameters(ir::Function& function) {
    std::vector<Name> names;
    ir::Signature& signature = function.signature;
    in_.expect('(');
    if (in_.accept(')')) return names;
    do {
      signature.variadic = in_.accept("...");
      if (signature.variadic) break;
      const Location start = in_.location();
      ir::Parameter& parameter = signature.parameters.emplace_back();
      parameter.type = types_.value_type();
      read_parameter_attributes(in_, types_, parameter, start);
      names.push_back(in_.peek() == '%' ? in_.name() : Name{.location = start});
      if (function.is_kernel()) function.parameter_names.emplace_back(names.back().text);
    } while (in_.accept(','));
    if (!in_.accept(')')) in_.fail_expecting("',' or ')'");
    return names;
  }

  // Gives the address space.
  AddressSpace read_function_clauses(const Name& name, FunctionAttributes& attributes,
                                     std::string& comdat) {
    AddressSpace space = AddressSpace::flat;
    skip_unnamed_addr();
    types_.accept_address_space(space);
    do attributes.read(in_);
    while (accept_placement(name, comdat));
    const std::string_view word = in_.peek_word();
    if (word == "gc" || word == "prefix" || word == "prologue" || word == "personality") {
      fail(in_.location(), "'{}' is not supported", word);
    }
    return space;
  }

  const Source& source_;
  Cursor in_;
  ir::Module module_;
  GlobalNames globals_;
  TypeReader types_{in_, module_.layout};

  MetadataReader metadata_{in_};
  ValueReader values_{in_, module_, types_, globals_};
  Callees callees_{module_};
  std::vector<BodyText> bodies_;
  FunctionAttributes::Groups groups_;
  std::vector<std::pair<ir::Function*, FunctionAttributes>> function_attributes_;
  std::set<std::string> kept_comdats_;  // Those whose every copy is linked.
};

ir::Module read_module(const Source& source) {
  ModuleReader reader(source, {});
  reader.read_entities();
  if (!reader.globals().used_alias_early()) return reader.finish();
  ModuleReader informed(source, reader.globals().aliases());
  informed.read_entities();
  return informed.finish();
}

// A mistake in a body can upset the search for its end, and so cause any other failure.
void blame_a_body(const Source& source) {
  ModuleReader reader(source, {});
  try {
    reader.read_entities();
  } catch (const Error&) {
    reader.check_bodies();
    throw;
  }
  reader.check_bodies();
}

}  // namespace

ir::Module read_text(const Source& source) {
  try {
    return read_module(source);
  } catch (const Error&) {
    blame_a_body(source);
    throw;
  }
}

}  // namespace wk::llvm
