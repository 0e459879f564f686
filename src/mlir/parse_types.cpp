#include <algorithm>
#include <charconv>

#include "mlir/builtin_types.h"
#include "mlir/names.h"
#include "mlir/parser.h"

namespace wk::mlir {

Type Parser::type() {
  const Nested level(*this);
  const Location start = in.location();
  const Type result = in.peek() == '!'   ? dialect_type()
                      : in.peek() == '(' ? function_type()
                                         : builtin_type(in.word("a type"));
  if (!result) fail(start, "'{:.60}' is not a type", in.since(start));
  TypeInfo& info = module.types[result];
  if (info.nesting > kMaxNesting) Nested::too_deep(start);
  if (depth_ == 1) info.spelling = in.since(start);
  return result;
}

// Most of a file is the types of operands, which repeat how their definitions were written.
void Parser::type_of(Value value) {
  const Type known = module.type_of(value);
  if (known && !module[known].spelling.empty() && module[known].kind != kind::opaque &&
      module[known].kind != kind::function && in.accept(module[known].spelling)) {
    return;
  }
  const Location start = in.location();
  const Type written = type();
  if (known && known != written) {
    fail(start, "'%{}' is defined with another type than this", module[value].name);
  }
  module.values[value].type = written;
}

void Parser::types_of(std::span<const Value> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (i != 0 && !in.accept(',')) in.fail_expected("',' and a type for each operand");
    type_of(values[i]);
  }
}

void Parser::types(std::vector<Type>& list) {
  do {
    const Type next = type();
    list.push_back(next);
  } while (in.accept(','));
}

void Parser::result_types(std::vector<Type>& list) {
  const size_t first = members_.size();
  result_members();
  list.insert(list.end(), members_.begin() + first, members_.end());
  members_.resize(first);
}

void Parser::shape(std::vector<int64_t>& extents) {
  while (is_digit(in.peek()) || in.peek() == '?') {
    extents.push_back(in.accept('?') ? kDynamic : in.integer());
    in.expect('x');
  }
}

void Parser::members_until(char close) {
  list_until(close, [this] { members_.push_back(type()); });
}

void Parser::result_members() {
  if (in.accept('(')) {
    members_until(')');
  } else {
    members_.push_back(type());
  }
}

Type Parser::finish_type(uint8_t kind, size_t first_member, std::span<const int64_t> numbers) {
  const Type result = module.type(kind, std::span(members_).subspan(first_member), numbers);
  members_.resize(first_member);
  return result;
}

Type Parser::builtin_type(std::string_view word) {
  constexpr int64_t kMaxWidth = (1 << 24) - 1;
  for (const Signedness signedness : {kSignless, kSigned, kUnsigned}) {
    if (!word.starts_with(kIntegerPrefixes[signedness])) continue;
    int64_t width = 0;
    const char* digits = word.begin() + kIntegerPrefixes[signedness].size();
    const auto [end, error] = std::from_chars(digits, word.end(), width);
    if (error == std::errc() && end == word.end() && width <= kMaxWidth) {
      return module.integer_type(width, signedness);
    }
  }
  const uint8_t found = std::ranges::find(kTypeWords, word) - kTypeWords;
  if (found == kind::opaque) return {};
  if (found <= kind::none) return module.type(found);

  const size_t first = members_.size();
  std::vector<int64_t> extents;
  in.expect('<');
  if (found == kind::tuple) {
    members_until('>');
  } else {
    if (found != kind::complex) shape(extents);
    members_.push_back(type());
    in.expect('>');
  }
  return finish_type(found, first, extents);
}

Type Parser::function_type() {
  const size_t first = members_.size();
  in.expect('(');
  members_until(')');
  const int64_t inputs = members_.size() - first;
  in.expect("->");
  result_members();
  return finish_type(kind::function, first, {&inputs, 1});
}

Type Parser::dialect_type() {
  const Location start = in.location();
  const std::string_view name = in.name_after('!');
  if (name.find('.') == std::string_view::npos && in.peek() != '<') {
    const auto alias = names_->type_aliases.find(name);
    if (alias == names_->type_aliases.end()) fail(start, "'!{}' is not defined", name);
    return alias->second;
  }
  if (const Type known = dialect_.parse_type(*this, name)) return known;
  if (in.peek() == '<') in.skip_brackets();
  return module.named_type(kind::opaque, in.since(start).substr(1));
}

}  // namespace wk::mlir
