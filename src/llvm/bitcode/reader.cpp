#include "llvm/bitcode/reader.h"

#include <tsl/robin_set.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "llvm/bitcode/function_reader.h"
#include "support/parallel.h"

namespace wk::llvm::bitcode {
namespace {

using Entry = BlockReader::Entry;

std::string_view name_of(std::string_view name) { return name; }
std::string_view name_of(const Symbol* symbol) { return symbol->name; }

struct HashName {
  size_t operator()(auto key) const { return std::hash<std::string_view>()(name_of(key)); }
};
struct SameName {
  using is_transparent = void;
  bool operator()(auto a, auto b) const { return name_of(a) == name_of(b); }
};

// What the readers of one module fill together.
struct Product {
  ir::Module module;
  Callees callees{module};
};

class ModuleReader final : public ir::Library {
 public:
  // With `first`, it reads that one's module again, for another thread, and changes none of it.
  explicit ModuleReader(const Source& source, const ModuleReader* first = nullptr)
      : source_(source),
        is_first_(first == nullptr),
        product_(is_first_ ? std::make_shared<Product>() : first->product_) {
    read_module(read_top_level());
    tables_.values.number_symbols();
    tables_.symbols.number_unnamed();
    if (bodies_.size() != tables_.symbols.body_count())
      fail_damaged({0}, "its functions and their bodies differ in number");
    if (!is_first_) tables_.symbols.take_ids(first->tables_.symbols);
  }

  const ir::Module& module() const override { return tables_.module; }

  ir::GlobalId find(std::string_view name) override {
    if (names_.empty()) index_names();
    const auto found = names_.find(name);
    return found == names_.end() ? ir::GlobalId{} : target_of(**found);
  }

  void load(ir::GlobalId id) override {
    const Symbol& symbol = tables_.symbols.of(id);
    const ir::Global& global = tables_.module.globals[id];
    if (!symbol.is_defined || global.initializer) return;
    if (!global.function) {
      const ir::Value initializer = module_constant(symbol);
      tables_.module.globals[id].initializer = initializer;
    } else if (!global.function->is_defined()) {
      read_body(symbol);
    }
  }

  // In the order of its text.
  ir::Module read_all() {
    using enum Symbol::Kind;
    ir::Module& module = tables_.module;
    std::vector<const Symbol*> defined;
    for (const Symbol::Kind kind : {variable, alias, function}) {
      for (Symbol& symbol : tables_.symbols.all()) {
        if (symbol.kind != kind) continue;
        if (kind == alias) {
          module_constant(symbol);
        } else if (!is_reserved(symbol.name)) {
          const ir::GlobalId id = tables_.symbols.declare(symbol);
          if (kind == variable) load(id);
          if (kind == function && symbol.is_defined) defined.push_back(&symbol);
        } else if (kind == variable && symbol.is_defined) {
          apply_reserved_variable(module, symbol.name, module_constant(symbol), symbol.location);
        }
      }
    }
    read_bodies(defined);
    tables_.nodes.apply_named();
    if (index_names(); repeated_ != nullptr)
      fail(repeated_->location, "'@{}' is defined twice", repeated_->name);
    return std::move(module);
  }

  Origin origin(Location location) {
    for (const Symbol& symbol : tables_.symbols.all()) {
      if (symbol.location.offset == location.offset) return {.global = std::string(symbol.name)};
      if (symbol.kind != Symbol::Kind::function || !symbol.is_defined) continue;
      const Block& body = bodies_[symbol.definition];
      if (location.offset - body.bits.location().offset >= body.bits.left() / 8) continue;
      Origin origin = line_in(body, location);
      origin.global = symbol.name;
      return origin;
    }
    return {};
  }

 private:
  void read_body(const Symbol& symbol) {
    functions_.read(bodies_[symbol.definition], *tables_.module.globals[symbol.id].function,
                    symbol.location);
  }

  void read_bodies(std::span<const Symbol* const> functions) {
    const auto size = [this](const Symbol* symbol) {
      return expected_values(bodies_[symbol->definition]);
    };
    std::atomic_flag is_taken;
    const auto reader = [&] {
      return is_taken.test_and_set() ? std::make_shared<ModuleReader>(source_, this)
                                     : std::shared_ptr<ModuleReader>(product_, this);
    };
    share_work_with(sizes_of(functions, size), reader,
                    [&](ModuleReader& own, size_t index) { own.read_body(*functions[index]); });
  }

  // The names are in a block after the module's.
  Block read_top_level() {
    constexpr unsigned kProducer = 1;
    Bitstream& stream = tables_.stream;
    std::optional<Block> module;
    for (BlockReader in(stream, stream.top_level()); in.next() == Entry::block;) {
      if (in.block.code == BlockCode::module) {
        if (module) fail(in.record.location, "this file holds more than one module");
        module = in.block;
      } else if (in.block.code == BlockCode::identification) {
        for (BlockReader part(stream, in.block); part.next_record();) {
          if (part.record.code == kProducer) {
            stream.set_producer(part.record.text());
          } else if (const uint64_t epoch = part.record.next(); epoch != 0) {
            stream.fail_unknown(part.record.location, "epoch", epoch);
          }
        }
      } else if (in.block.code == BlockCode::strings) {
        if (BlockReader part(stream, in.block); part.next_record())
          tables_.symbols.set_strings(part.record.blob);
      }
    }
    if (!module) fail_damaged({0}, "it holds no module");
    return *module;
  }

  void read_module(const Block& block) {
    constexpr uint64_t kBitsPerSymbol = 1024;  // A guess; memory that is not touched is free.
    tables_.symbols.reserve(block.bits.left() / kBitsPerSymbol);
    BlockReader in(tables_.stream, block);
    for (Entry entry{}; (entry = in.next()) != Entry::end;)
      entry == Entry::block ? read_table(in.block) : read_record(in.record);
  }

  void read_table(const Block& block) {
    switch (block.code) {
      case BlockCode::types: return tables_.types.read(block);
      case BlockCode::attribute_groups: return tables_.attributes.read_groups(block);
      case BlockCode::attribute_lists: return tables_.attributes.read_lists(block);
      case BlockCode::metadata_kinds: return tables_.nodes.read_kinds(block);
      case BlockCode::metadata: return tables_.nodes.read(block);
      case BlockCode::function: return bodies_.push_back(block);
      case BlockCode::constants:
        has_constants_ = true;
        tables_.values.number_symbols();
        return tables_.values.read_constants(block);
      case BlockCode::scope_names:
        for (BlockReader in(tables_.stream, block); in.next_record();)
          tables_.scope_names.push_back(in.record.text());
        return;
      default: break;
    }
  }

  void read_record(Record& record) {
    constexpr uint64_t kVersion = 2;
    ir::Module& module = tables_.module;
    const Location location = record.location;
    if (has_constants_ && static_cast<ModuleCode>(record.code) != ModuleCode::hash)
      fail_damaged(location, "a declaration follows the constants");
    switch (static_cast<ModuleCode>(record.code)) {
      case ModuleCode::function: return tables_.symbols.read_function(record);
      case ModuleCode::variable: return tables_.symbols.read_variable(record);
      case ModuleCode::alias: return tables_.symbols.read_alias(record);
      case ModuleCode::comdat: return tables_.symbols.read_comdat(record);
      case ModuleCode::version:
        if (const uint64_t version = record.next(); version != kVersion)
          tables_.stream.fail_unknown(location, "version", version);
        break;
      case ModuleCode::triple:
        if (!is_first_) break;
        module.triple = record.text();
        module.triple_location = location;
        break;
      case ModuleCode::data_layout:
        tables_.has_data_layout = true;
        if (is_first_) module.layout.set_data_layout(record.text(), location);
        break;
      case ModuleCode::assembly:
        if (record.empty()) break;
        fail(location, "assembly outside functions is not supported");
      case ModuleCode::ifunc: fail(location, "an ifunc is not supported");
      case ModuleCode::section_name:
      case ModuleCode::collector_name:
      case ModuleCode::names_offset:
      case ModuleCode::source_name:
      case ModuleCode::hash: break;
      default: tables_.stream.fail_unknown(location, "module record", record.code);
    }
  }

  void index_names() {
    names_.reserve(tables_.symbols.all().size());
    for (Symbol& symbol : tables_.symbols.all()) {
      if (!symbol.name.empty() && !names_.insert(&symbol).second) repeated_ = &symbol;
    }
  }

  // A variable's initializer or an alias's target.
  ir::Value module_constant(const Symbol& symbol) {
    tables_.values.start(tables_.module.constants, 0);
    const ir::Value value = tables_.values.constant(symbol.definition, symbol.location);
    tables_.values.finish(symbol.location);
    return value;
  }

  ir::GlobalId target_of(Symbol& symbol) {
    if (!symbol.is_defined || symbol.linkage == ir::Linkage::internal) return {};
    if (symbol.kind != Symbol::Kind::alias) return tables_.symbols.declare(symbol);
    const ir::Value target = module_constant(symbol);
    const ir::Body& constants = tables_.module.constants;
    // Each name gets its own copy, which a variable must not.
    if (constants.op(target) != ir::Op::global_address ||
        !tables_.module.globals[constants.global(target)].function)
      fail(symbol.location, "only an alias of a function can be linked");
    return constants.global(target);
  }

  // A line follows its instruction.
  Origin line_in(const Block& body, Location location) {
    Origin last;
    bool is_found = false;
    BlockReader in(tables_.stream, body);
    for (Entry entry{}; (entry = in.next()) != Entry::end;) {
      const auto code = static_cast<InstructionCode>(in.record.code);
      if (entry == Entry::block) {
        if (in.block.code == BlockCode::metadata) tables_.nodes.read(in.block);
      } else if (is_instruction(in.record.code)) {
        if (is_found) break;
        is_found = in.record.location.offset == location.offset;
      } else if (code == InstructionCode::line || code == InstructionCode::same_line) {
        if (code == InstructionCode::line) {
          last.line = in.record.next();
          last.column = in.record.next();
          last.file = tables_.nodes.file_name(in.record.next() - 1);
        }
        if (is_found) return last;
      }
    }
    return {};
  }

  const Source& source_;
  bool is_first_;
  std::shared_ptr<Product> product_;
  Tables tables_{source_, product_->module, product_->callees};
  FunctionReader functions_{tables_};
  std::vector<Block> bodies_;
  tsl::robin_set<Symbol*, HashName, SameName, std::allocator<Symbol*>, /*StoreHash=*/true> names_;
  const Symbol* repeated_ = nullptr;
  bool has_constants_ = false;
};

}  // namespace

ir::Module read(const Source& source) { return ModuleReader(source).read_all(); }

std::unique_ptr<ir::Library> open_library(const Source& source) {
  return std::make_unique<ModuleReader>(source);
}

Origin origin_of(const Source& source, Location location) {
  return ModuleReader(source).origin(location);
}

}  // namespace wk::llvm::bitcode
