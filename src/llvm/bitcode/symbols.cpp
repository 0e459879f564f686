#include "llvm/bitcode/symbols.h"

#include <algorithm>

#include "llvm/keywords.h"

namespace wk::llvm::bitcode {
namespace {

// A field that is too large stays too large.
template <class T>
T saturated(uint64_t number) {
  return std::min<uint64_t>(number, std::numeric_limits<T>::max());
}

ir::Linkage linkage_of(uint64_t code) {
  static constexpr auto kByCode = [] {
    constexpr std::pair<uint64_t, std::string_view> kWords[] = {
        {2, "appending"},    {3, "internal"},  {7, "extern_weak"},
        {8, "common"},       {9, "private"},   {12, "available_externally"},
        {16, "weak"},        {17, "weak_odr"}, {18, "linkonce"},
        {19, "linkonce_odr"}};
    std::array<ir::Linkage, 20> linkages{};
    for (const auto& [number, word] : kWords) linkages[number] = *kLinkages.find(word);
    return linkages;
  }();
  return code < kByCode.size() ? kByCode[code] : ir::Linkage::external;
}

}  // namespace

uint32_t decode_alignment(uint64_t code, Location location) {
  return code == 0 ? 0
                   : checked_alignment(uint64_t{1} << std::min<uint64_t>(code - 1, 63), location);
}

std::string_view Symbols::read_name(Record& record) const {
  const uint64_t start = record.next();
  const uint64_t size = record.next();
  if (start > strings_.size() || size > strings_.size() - start)
    fail_damaged(record.location, "a name is outside its table");
  return strings_.substr(start, size);
}

void Symbols::read_comdat(Record& record) {
  constexpr uint64_t kKeepsDuplicates = 4;
  const std::string_view name = read_name(record);
  comdats_.push_back(record.next() == kKeepsDuplicates ? "" : name);
}

Symbol& Symbols::add(Symbol::Kind kind, Record& record) {
  Symbol& symbol = symbols_.emplace_back();
  symbol.name = read_name(record);
  symbol.location = record.location;
  symbol.kind = kind;
  symbol.type = saturated<uint32_t>(record.next());
  return symbol;
}

void Symbols::read_variable(Record& record) {
  Symbol& symbol = add(Symbol::Kind::variable, record);
  const uint64_t bits = record.next();
  symbol.is_constant = (bits & 1) != 0;
  symbol.space = saturated<uint32_t>(bits >> 2);
  const uint64_t initializer = record.next();
  symbol.is_defined = initializer != 0;
  symbol.definition = saturated<uint32_t>(initializer - 1);
  symbol.linkage = linkage_of(record.next());
  symbol.alignment = saturated<uint8_t>(record.next());
  record.next();  // Its section.
  symbol.visibility = saturated<uint8_t>(record.next_or(0));
  if (record.next_or(0) != 0) symbol.unsupported = "thread-local variables are not supported";
  record.next_or(0);  // unnamed_addr
  symbol.externally_initialized = record.next_or(0) != 0;
  record.next_or(0);  // dllimport
  symbol.comdat = saturated<uint32_t>(record.next_or(0));
}

void Symbols::read_function(Record& record) {
  enum Field : uint8_t {
    convention,
    is_declaration,
    linkage,
    attributes,
    alignment,
    visibility = 6,
    collector,
    prologue = 9,
    comdat = 11,
    prefix,
    personality,
    space = 15,
    count
  };
  Symbol& symbol = add(Symbol::Kind::function, record);
  const std::span<const uint64_t> fields = record.take(count);
  symbol.convention = saturated<uint16_t>(fields[convention]);
  symbol.is_defined = fields[is_declaration] == 0;
  if (symbol.is_defined) symbol.definition = body_count_++;
  symbol.linkage = linkage_of(fields[linkage]);
  symbol.attributes = saturated<uint32_t>(fields[attributes]);
  symbol.alignment = saturated<uint8_t>(fields[alignment]);
  symbol.visibility = saturated<uint8_t>(fields[visibility]);
  symbol.comdat = saturated<uint32_t>(fields[comdat]);
  symbol.space = saturated<uint32_t>(fields[space]);
  if ((fields[collector] | fields[prologue] | fields[prefix] | fields[personality]) != 0)
    symbol.unsupported = "'gc', 'prefix', 'prologue' and 'personality' are not supported";
}

void Symbols::read_alias(Record& record) {
  Symbol& symbol = add(Symbol::Kind::alias, record);
  symbol.space = saturated<uint32_t>(record.next());
  symbol.definition = saturated<uint32_t>(record.next());
  symbol.linkage = linkage_of(record.next());
  symbol.is_defined = true;
}

// In the order of their text.
void Symbols::number_unnamed() {
  using enum Symbol::Kind;
  std::vector<Symbol*> unnamed;
  for (Symbol& symbol : symbols_) {
    if (symbol.name.empty()) unnamed.push_back(&symbol);
  }
  uint32_t number = 0;
  for (const Symbol::Kind kind : {variable, alias, function}) {
    for (Symbol* symbol : unnamed) {
      if (symbol->kind == kind) symbol->number = number++;
    }
  }
}

ir::GlobalId Symbols::add_global(Symbol& symbol) {
  const Location location = symbol.location;
  if (is_reserved(symbol.name)) fail(location, "'@{}' has no address", symbol.name);
  if (symbol.unsupported != nullptr) fail(location, "{}", symbol.unsupported);
  if (symbol.name.find('\0') != std::string_view::npos)
    fail(location, "a name cannot hold a zero byte");
  if (symbol.comdat > comdats_.size() ||
      symbol.visibility > static_cast<uint8_t>(ir::Visibility::protected_visibility))
    fail_damaged(location, "a global's comdat or visibility is wrong");
  ir::Global global{
      .name = symbol.name.empty() ? unnamed_global(symbol.number) : std::string(symbol.name),
      .location = location,
      .linkage = symbol.linkage,
      .visibility = static_cast<ir::Visibility>(symbol.visibility),
      .space = address_space(symbol.space, location),
      .alignment = decode_alignment(symbol.alignment, location),
      .comdat = std::string(symbol.comdat == 0 ? "" : comdats_[symbol.comdat - 1]),
      .is_constant = symbol.is_constant,
      .externally_initialized = symbol.externally_initialized};
  if (symbol.kind == Symbol::Kind::function) {
    global.function = declare_function(symbol);
  } else if (symbol.is_defined) {
    global.type = types_.value_type(symbol.type, location);
  } else {
    global.type = declared_type(module_.layout, types_.any_type(symbol.type, location));
  }
  by_id_.add(&symbol - symbols_.data());
  return symbol.id = module_.globals.add(std::move(global));
}

std::unique_ptr<ir::Function> Symbols::declare_function(const Symbol& symbol) {
  const Location location = symbol.location;
  const Types::Function type = types_.function(symbol.type, location);
  auto function = std::make_unique<ir::Function>();
  ir::Signature& signature = function->signature;
  signature.convention = convention_of(symbol.convention, location);
  signature.result.type = types_.any_type(type.result, location);
  if (signature.result.type == kOpaqueType) fail_without_values(kOpaqueType, location);
  signature.variadic = type.is_variadic;
  signature.parameters.reserve(type.parameters.size());
  for (const uint64_t parameter : type.parameters)
    signature.parameters.push_back({types_.value_type(parameter, location)});
  if (function->is_kernel()) function->parameter_names.resize(type.parameters.size());
  attributes_.apply(symbol.attributes, *function, location);
  return function;
}

}  // namespace wk::llvm::bitcode
