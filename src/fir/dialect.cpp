#include "fir/dialect.h"

#include <algorithm>

#include "fir/view.h"

namespace wk::fir {
namespace {

// Which version has an operation of this name: `both` if both do, or neither.
tsl::robin_map<std::string_view, Version> versions_by_name() {
  tsl::robin_map<std::string_view, Version> versions(2 * kOps.size());
  for (const OpRow& row : kOps) {
    if (!versions.emplace(row.name, row.version).second) versions[row.name] = Version::both;
  }
  // Today `constant` is short for func.constant, which MLIR never writes first in a file.
  versions["constant"] = Version::of_2020;
  for (const std::string_view word : {"type", "fir.real", "fir.complex", "fir.dims"}) {
    versions[word] = Version::of_2020;
  }
  versions["fir.class"] = Version::current;
  return versions;
}

void check_variable_flags(mlir::Cursor in) {
  constexpr std::string_view kFlags[] = {
      "allocatable", "asynchronous", "bind_c",    "contiguous",     "intent_in",    "intent_inout",
      "intent_out",  "optional",     "parameter", "pointer",        "target",       "value",
      "volatile",    "host_assoc",   "None",      "internal_assoc", "cray_pointer", "cray_pointee"};
  in.expect('<');
  while (!in.accept('>')) {
    const Location start = in.location();
    const std::string_view flag = in.word("an attribute of a variable");
    if (std::ranges::find(kFlags, flag) == std::end(kFlags)) {
      fail(start, "a variable has no attribute '{:.60}'", flag);
    }
    in.accept(',');
  }
}

// The type of the only result of an operation whose custom form does not write it.
Type implied_result(mlir::Module& module, const mlir::Draft& draft) {
  const OpRow& row = kOps[draft.kind];
  const auto named = [&](std::string_view name) { return module.find(draft.attributes, name); };
  const auto wrap = [&](uint8_t which, std::string_view name,
                        std::span<const int64_t> numbers = {}) {
    return module.type(which, {&named(name)->type, 1}, numbers);
  };
  switch (row.code) {
    case Code::alloca: return wrap(kind::ref, "in_type");
    case Code::allocmem: return wrap(kind::heap, "in_type");
    case Code::type_desc: return wrap(kind::tdesc, "in_type");
    case Code::string_lit: return wrap(kind::array, "element", {&named("size")->number, 1});
    case Code::field_index: return module.type(kind::field);
    case Code::len_param_index: return module.type(kind::len);
    case Code::compare: return module.integer_type(1);
    default: break;
  }
  if (draft.groups[0].empty()) return {};
  const Type operand = module.type_of(draft.groups[0][0]);
  const bool is_part = row.code == Code::load || row.results == "real";
  // An operand of the wrong sort is left to the verifier.
  return is_part && !module[operand].members.empty() ? module[operand].members[0] : operand;
}

}  // namespace

Version detect_version(const Source& source) {
  const auto versions = versions_by_name();
  mlir::Cursor in(source);
  Arena strings;
  // Words such as `constant` have other uses, so a bare one must stand where an operation does.
  bool may_be_operation = true;
  while (!in.at_end()) {
    const char first = in.peek();
    const Location start = in.location();
    std::string_view word = in.peek_word();
    if (first == '"') {
      word = in.string(strings);
    } else {
      in.advance(std::max<size_t>(1, word.size()));
    }
    if (word.starts_with("std.")) return Version::of_2020;
    const bool is_counted = word.starts_with("fir.") || (may_be_operation && in.peek() != ':' &&
                                                         in.peek() != '=' && in.peek() != ',');
    const auto found = versions.find(word);
    if (is_counted && found != versions.end() && found->second != Version::both)
      return found->second;
    const std::string_view gap =
        source.text().substr(start.offset, in.location().offset - start.offset);
    may_be_operation =
        first == '=' || first == '{' || gap.find_first_of("\n\r") != std::string_view::npos;
  }
  return Version::current;
}

Dialect::Dialect(Version version) : kinds_(2 * kOps.size()), types_(version) {
  operations_.reserve(kOps.size());
  for (const OpRow& row : kOps) {
    if (row.version == version || !kinds_.contains(row.name)) kinds_[row.name] = operations_.size();
    operations_.push_back({row.name, row.operands, row.syntax, is_top_level(row.code)});
  }
}

std::optional<uint16_t> Dialect::find_operation(std::string_view name) const {
  constexpr std::string_view kStandard = "std.";
  const auto found =
      kinds_.find(name.starts_with(kStandard) ? name.substr(kStandard.size()) : name);
  if (found == kinds_.end()) return std::nullopt;
  return found->second;
}

void Dialect::complete(mlir::Parser& parser) {
  mlir::Draft& draft = parser.draft();
  if (!draft.result_types.empty()) return;
  const OpRow& row = kOps[draft.kind];
  const bool is_written = row.syntax.ends_with("signature") || row.code == Code::coordinate_of;
  if (row.results.empty() || row.results.ends_with('*') || is_written) return;
  draft.result_types.push_back(implied_result(parser.module, draft));
}

mlir::Attribute Dialect::parse_attribute(mlir::Parser& parser, std::string_view name) {
  mlir::Cursor& in = parser.in;
  if (name == "fir.var_attrs") check_variable_flags(in);
  if (name != "fir.type_is" && name != "fir.class_is" && name != "fir.instance" &&
      name != "fir.subsumed") {
    return {};
  }
  in.expect('<');
  const Type type = parser.type();
  in.expect('>');
  return parser.add({.kind = AttributeKind::dialect, .type = type, .text = name});
}

}  // namespace wk::fir
