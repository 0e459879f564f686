// The structure of a file: aliases, operations, regions and blocks.
#include "mlir/parser.h"

#include <algorithm>

#include "mlir/names.h"

namespace wk::mlir {
namespace {

// The generic form lists all successors' arguments together, so each takes what its block wants.
void share_out_arguments(Module& module) {
  for (const OpInfo& op : module.ops) {
    if (!op.is_generic || op.successors.empty()) continue;
    std::span<const Value> rest = op.operands.subspan(op.group_starts.back());
    for (Successor& successor : op.successors) {
      const bool is_last = &successor == &op.successors.back();
      const size_t wanted = is_last ? rest.size() : module[successor.block].arguments.size();
      successor.arguments = rest.first(std::min(wanted, rest.size()));
      rest = rest.subspan(successor.arguments.size());
    }
  }
}

}  // namespace

Module parse(const Source& source, Dialect& dialect) {
  // Pages that are reserved and never touched cost nothing, and growing would copy the tables.
  constexpr size_t kBytesPerOperation = 48;
  Module module;
  module.ops.reserve(source.text().size() / kBytesPerOperation);
  module.values.reserve(source.text().size() / kBytesPerOperation);
  module.attributes.reserve(source.text().size() / kBytesPerOperation);
  Parser(source, dialect, module).file();
  return module;
}

Parser::Parser(const Source& source, Dialect& dialect, Module& module)
    : in(source),
      module(module),
      dialect_(dialect),
      formats_(dialect),
      names_(std::make_unique<Names>(module)) {}

Parser::~Parser() = default;

void Parser::file() {
  const Region region = module.regions.add({});
  module.top = module.blocks.add({.region = region});
  module.regions[region].blocks = module.arena.copy<Block>({&module.top, 1});
  names_->open_region();
  while (!in.at_end()) {
    if (in.peek() == '!' || in.peek() == '#') {
      alias();
    } else {
      operation(module.top);
    }
  }
  names_->close_region(/*is_isolated=*/true);
  names_->finish();
  share_out_arguments(module);
}

void Parser::alias() {
  const Location start = in.location();
  const char sigil = in.peek();
  Alias alias{in.name_after(sigil)};
  in.expect('=');
  bool is_new = false;
  if (sigil == '!') {
    in.accept("type");  // Before LLVM 15.
    alias.type = type();
    is_new = names_->type_aliases.emplace(alias.name, alias.type).second;
  } else {
    alias.attribute = attribute();
    is_new = names_->attribute_aliases.emplace(alias.name, alias.attribute).second;
  }
  if (!is_new) fail(start, "'{}{}' is already defined", sigil, alias.name);
  module.aliases.push_back(alias);
}

void Parser::operation(Block block) {
  if (region_depth_ == drafts_.size()) drafts_.emplace_back();
  Draft& op = drafts_[region_depth_];
  Draft* const outer = std::exchange(draft_, &op);
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  for (std::vector<Value>& group : op.groups) group.clear();
  clear(op.result_types, op.attributes, op.arguments, op.regions, op.edges, op.edge_arguments,
        op.result_names);

  if (in.peek() == '%') {
    list_until('=', [&] {
      const Location location = in.location();
      op.result_names.push_back({in.name_after('%'), location});
      if (!in.accept(':')) return;
      const int64_t count = in.integer();
      if (count < 1 || count > OpInfo::kMaxOperands) fail(location, "this count is out of range");
      op.result_names.back().count = count;
    });
  }
  op.location = in.location();
  const bool is_generic = in.peek() == '"';
  const std::string_view name = is_generic ? in.string(module.arena) : in.peek_word();
  if (name.empty()) fail(op.location, "expected an operation");
  const std::optional<uint16_t> kind = dialect_.find_operation(name);
  if (!kind) fail(op.location, "the operation '{:.60}' is unknown or not supported", name);
  op.kind = *kind;
  op.op = module.ops.add({});

  const Format& format = formats_[op.kind];
  if (is_generic) {
    generic_form(format);
  } else {
    in.advance(name.size());
    custom_form(format, format.elements);
    dialect_.complete(*this);
  }
  commit(block, is_generic);
  draft_ = outer;
}

void Parser::commit(Block block, bool is_generic) {
  const Draft& draft = *draft_;
  size_t count = draft.edge_arguments.size();
  for (const std::vector<Value>& group : draft.groups) count += group.size();
  if (count > OpInfo::kMaxOperands) {
    fail(draft.location, "this has more operands than the limit of {}", OpInfo::kMaxOperands);
  }
  OpInfo& op = module.ops[draft.op];
  op = {.kind = draft.kind,
        .is_generic = is_generic,
        .location = draft.location,
        .origin = origin(),
        .block = block,
        .operands = module.arena.allocate<Value>(count),
        .attributes = module.arena.copy<NamedAttribute>(draft.attributes),
        .regions = module.arena.copy<Region>(draft.regions),
        .successors = module.arena.allocate<Successor>(draft.edges.size())};
  Value* next = op.operands.data();
  for (unsigned i = 0; i < OpInfo::kMaxGroups; ++i) {
    for (const Value value : draft.groups[i]) *next++ = value;
    op.group_starts[i + 1] = next - op.operands.data();
  }
  std::ranges::copy(draft.edge_arguments, next);
  for (size_t i = 0; i < draft.edges.size(); ++i) {
    op.successors[i] = {draft.edges[i].block, {next, draft.edges[i].argument_count}};
    next += draft.edges[i].argument_count;
  }
  BlockInfo& home = module.blocks[block];
  (home.last ? module.ops[home.last].next : home.first) = draft.op;
  home.last = draft.op;
  define_results();
}

void Parser::define_results() {
  const Draft& draft = *draft_;
  OpInfo& op = module.ops[draft.op];
  op.results = {module.values.size(), static_cast<uint32_t>(draft.result_types.size())};
  for (const Type type : draft.result_types) module.values.add({type, draft.op, op.block});
  uint64_t named = 0;
  for (const Definition& name : draft.result_names) named += name.count;
  if (named != 0 && named != op.results.size()) {
    fail(op.location, "this has {} results, but {} are named", op.results.size(), named);
  }
  uint32_t first = op.results.first;
  for (const Definition& name : draft.result_names) {
    const Values values{std::exchange(first, first + name.count), name.count};
    for (uint32_t i = 0; i < name.count; ++i) {
      module.values[values[i]].name = name.name;
      if (name.count > 1) module.values[values[i]].number = i;
    }
    names_->define(name.name, values, name.location);
  }
}

Value Parser::operand() {
  const Location location = in.location();
  if (in.peek() != '%') in.fail_expected("an operand such as '%name'");
  const std::string_view name = in.name_after('%');
  const bool is_numbered = in.peek() == '#' && is_digit(in.peek(1));
  if (is_numbered) in.advance(1);
  return names_->use(name, is_numbered ? std::min<int64_t>(in.integer(), INT32_MAX) : 0, location);
}

void Parser::operands(std::vector<Value>& list) {
  while (in.peek() == '%') {
    list.push_back(operand());
    // A comma before anything else belongs to what follows the list.
    Cursor ahead = in;
    if (!ahead.accept(',') || ahead.peek() != '%') return;
    in = ahead;
  }
}

Definition& Parser::argument() {
  const Location location = in.location();
  return draft_->arguments.emplace_back(Definition{in.name_after('%'), location});
}

void Parser::successor() {
  std::vector<Value>& arguments = draft_->edge_arguments;
  const size_t first = arguments.size();
  const Location location = in.location();
  const Block block = names_->block(in.name_after('^'), location);
  if (in.accept('(') && !in.accept(')')) {
    operands(arguments);
    in.expect(':');
    types_of(std::span(arguments).subspan(first));
    in.expect(')');
  }
  draft_->edges.push_back({block, static_cast<uint32_t>(arguments.size() - first)});
}

void Parser::region(unsigned index) {
  if (draft_->regions.size() <= index) draft_->regions.resize(index + 1);
  draft_->regions[index] = module.regions.add({draft_->op});
  read_region(draft_->regions[index], /*needs_entry=*/true);
}

void Parser::read_region(Region region, bool needs_entry) {
  if (++region_depth_ > kMaxNesting) Nested::too_deep(in.location());
  const Location start = in.location();
  in.expect('{');
  names_->open_region();
  std::vector<Block> blocks;
  const bool is_empty = in.peek() == '}' && !needs_entry;
  if (!draft_->arguments.empty() || (in.peek() != '^' && !is_empty)) {
    start_block(module.blocks.add({.location = start}), region, blocks);
  }
  while (!in.accept('}')) {
    if (in.at_end()) fail(start, "this region is never closed");
    if (in.peek() != '^') {
      operation(blocks.back());
      continue;
    }
    const Location location = in.location();
    const Block block = names_->block(in.name_after('^'), location);
    if (module[block].region) fail(location, "'^{}' is already defined", module[block].name);
    module.blocks[block].location = location;
    if (in.accept('(')) {
      list_until(')', [this] {
        Definition& named = argument();
        in.expect(':');
        named.type = type();
        named.origin = origin();
      });
    }
    in.expect(':');
    start_block(block, region, blocks);
  }
  names_->close_region(dialect_.operations()[draft_->kind].is_isolated);
  module.regions[region].blocks = module.arena.copy<Block>(blocks);
  --region_depth_;
}

void Parser::start_block(Block block, Region region, std::vector<Block>& blocks) {
  BlockInfo& info = module.blocks[block];
  info.region = region;
  info.position = blocks.size();
  info.arguments = {module.values.size(), static_cast<uint32_t>(draft_->arguments.size())};
  blocks.push_back(block);
  for (const Definition& argument : draft_->arguments) {
    const Value value = module.values.add(
        {.type = argument.type, .block = block, .origin = argument.origin, .name = argument.name});
    names_->define(argument.name, {value.id, 1}, argument.location);
  }
  draft_->arguments.clear();
}

}  // namespace wk::mlir
