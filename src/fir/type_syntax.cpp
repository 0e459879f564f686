#include "fir/type_syntax.h"

#include <algorithm>

namespace wk::fir {
namespace {

using mlir::Cursor;
using mlir::Parser;

// Types that only operands have, which nothing may hold or point to.
constexpr Kinds kAbstract =
    kShapes | Kinds{kind::dims, kind::shift, kind::slice, kind::field, kind::len, kind::tdesc};
constexpr Kinds kIndirect = kAbstract | kAnyBoxes | Kinds{kind::ref, kind::ptr, kind::heap};

struct Row {
  std::string_view name;
  Kinds refused;  // As what it holds.
};

// By kind.
constexpr Row kRows[] = {
    {"fir.int"},
    {"fir.unsigned"},
    {"fir.logical"},
    {"fir.real"},
    {"fir.complex"},
    {"fir.boxchar"},
    {"fir.dims"},
    {"fir.shape"},
    {"fir.shapeshift"},
    {"fir.shift"},
    {"fir.slice"},
    {"fir.ref", kAbstract | kind::ref},
    {"fir.ptr", kIndirect},
    {"fir.heap", kIndirect},
    {"fir.llvm_ptr"},
    {"fir.box", kBoxes},
    {"fir.class", kAbstract | kAnyBoxes},
    {"fir.boxproc", kAnyKind - Kinds{kind::function, kind::ref}},
    {"fir.tdesc", kAbstract | kAnyBoxes | kind::ref},
    {"fir.field"},
    {"fir.len"},
    {"fir.dscope"},
    {"fir.void"},
    {"llvm.ptr"},
    {"fir.char"},
    {"fir.array", kIndirect | kind::array},
    {"fir.vector", kAnyKind - (kIntegers | kReals)},
    {"fir.type", kAbstract | kind::boxchar | kind::ref},
};
static_assert(std::size(kRows) == kind::record + 1 - kind::first_of_dialect);

const Row& row_of(uint8_t which) { return kRows[which - kind::first_of_dialect]; }
bool has_parts(uint8_t which) { return which < kind::field || which > kind::untyped_ptr; }

Type parse_held(Parser& parser, uint8_t holder, Kinds refused) {
  const Location start = parser.in.location();
  const Type type = parser.type();
  if (refused.has(parser.module[type].kind)) {
    fail(start, "!{} cannot hold a type of this sort here", row_of(holder).name);
  }
  return type;
}

int64_t parse_count(Cursor& in) {
  if (in.peek() == '-') in.fail_expected("a number that is not negative");
  return in.integer();
}

Type parse_character(Parser& parser) {
  Cursor& in = parser.in;
  std::array<int64_t, 2> numbers{parse_count(in), 1};
  if (in.accept(',')) numbers[1] = in.accept('?') ? mlir::kDynamic : parse_count(in);
  return parser.module.type(kind::character, {}, numbers);
}

Type parse_holder(Parser& parser, uint8_t which) {
  Cursor& in = parser.in;
  std::vector<int64_t> numbers;
  if (which == kind::fir_vector || (which == kind::array && in.peek() == '*')) {
    numbers.push_back(which == kind::array && in.accept('*') ? kAnyRank : parse_count(in));
    in.expect(':');
  } else if (which == kind::array) {
    parser.shape(numbers);
    if (numbers.empty()) in.fail_expected("the array's extents, such as '3x?x'");
  }
  const Type held = parse_held(parser, which, row_of(which).refused);
  std::string_view map;
  while (in.accept(',')) {
    const Location start = in.location();
    if (numbers.empty() && in.accept("volatile")) {
      numbers.push_back(1);
    } else {
      parser.attribute();
      map = in.since(start);
    }
  }
  return parser.module.type(which, {&held, 1}, numbers, map);
}

}  // namespace

Type TypeSyntax::parse(Parser& parser, std::string_view name) {
  Cursor& in = parser.in;
  const Row* row = std::ranges::find(kRows, name, &Row::name);
  if (row == std::end(kRows)) {
    if (name.starts_with("fir.")) fail(in.location(), "FIR has no type '!{:.60}'", name);
    return {};
  }
  const uint8_t which = kind::first_of_dialect + (row - kRows);
  if (!has_parts(which)) return in.peek() == '<' ? Type{} : parser.module.type(which);
  in.expect('<');
  if (which == kind::record) return parse_record(parser);
  const Type type = which <= kind::slice
                        ? parser.module.type(which, {}, std::array{parse_count(in)})
                    : which == kind::character ? parse_character(parser)
                                               : parse_holder(parser, which);
  in.expect('>');
  return type;
}

TypeSyntax::Record& TypeSyntax::record(Type type) {
  if (records_.size() <= type.id) records_.resize(type.id + 1);
  return records_[type.id];
}

// Flang writes a record's body wherever it names it, which is most of a typical file. A body that
// has been read before is only compared. Recursive records have a few spellings each.
Type TypeSyntax::parse_record(Parser& parser) {
  constexpr size_t kMaxSpellings = 8;
  Cursor& in = parser.in;
  // A STRUCTURE's name is between slashes.
  const Type type = parser.module.named_type(kind::record, in.word_with("/", "the record's name"));
  if (in.accept('>')) return type;
  for (const std::string_view body : record(type).bodies) {
    if (in.accept(body)) return type;
  }
  const Location start = in.location();
  parse_body(parser, type);
  in.expect('>');
  if (record(type).bodies.size() < kMaxSpellings) record(type).bodies.push_back(in.since(start));
  return type;
}

void TypeSyntax::parse_body(Parser& parser, Type type) {
  Cursor& in = parser.in;
  const Location start = in.location();
  std::vector<std::string_view> labels;
  std::vector<Type> members;
  const auto list = [&](Kinds refused, char close) {
    do {
      labels.push_back(in.word_with("", "a member's name"));
      in.expect(':');
      members.push_back(parse_held(parser, kind::record, refused));
    } while (in.accept(','));
    in.expect(close);
  };
  if (in.accept('(')) list(kAnyKind - kIntegers, ')');
  const std::array<int64_t, 2> numbers{std::ssize(members), in.accept('<') ? 1 : 0};
  const Kinds refused = row_of(kind::record).refused;
  if (in.accept('{')) list(version_ == Version::of_2020 ? refused | kAnyBoxes : refused, '}');
  if (numbers[1] != 0) in.expect('>');

  std::vector<std::string_view> sorted = labels;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    fail(start, "this record has two members named '{}'", *twice);
  }
  mlir::TypeInfo& info = parser.module.types[type];
  if (info.numbers.empty()) {
    info.labels = parser.module.arena.copy<std::string_view>(labels);
    info.members = parser.module.arena.copy<Type>(members);
    info.numbers = parser.module.arena.copy<int64_t>(numbers);
  } else if (!std::ranges::equal(info.labels, labels) ||
             !std::ranges::equal(info.members, members) ||
             !std::ranges::equal(info.numbers, numbers)) {
    fail(start, "the record '{}' already has another body", info.name);
  }
}

void TypeSyntax::print(mlir::Printer& out, Type type) {
  const mlir::TypeInfo& info = out.module[type];
  out << "!" << row_of(info.kind).name;
  if (!has_parts(info.kind)) return;
  out << "<";
  if (info.kind == kind::record) {
    print_record(out, type);
  } else if (info.members.empty()) {
    out << info.numbers[0];
    if (info.kind == kind::character && info.numbers[1] != 1) {
      out << "," << (info.numbers[1] == mlir::kDynamic ? "?" : std::to_string(info.numbers[1]));
    }
  } else {
    if (info.kind == kind::fir_vector) out << info.numbers[0] << ":";
    if (info.kind == kind::array && info.numbers[0] == kAnyRank) out << "*:";
    if (info.kind == kind::array && info.numbers[0] != kAnyRank) out.shape(info.numbers);
    out << info.members[0] << (info.name.empty() ? "" : ", ") << info.name;
    if (info.kind < kind::array && !info.numbers.empty()) out << ", volatile";
  }
  out << ">";
}

// Within an outermost record each body is shown once, or the text could grow exponentially. Deep
// inside one, a body that has been shown anywhere is left out, so that the text can be read again.
void TypeSyntax::print_record(mlir::Printer& out, Type type) {
  constexpr unsigned kDeep = 16;
  const mlir::TypeInfo& info = out.module[type];
  out << info.name;
  if (depth_ == 0) ++outermost_;
  uint32_t& printed_in = record(type).printed_in;
  if (info.members.empty() || printed_in == outermost_ || (depth_ > kDeep && printed_in != 0))
    return;
  if (++depth_ > mlir::kMaxNesting) {
    fail({}, "the record '{}' is nested more deeply than the limit of {}", info.name,
         mlir::kMaxNesting);
  }
  printed_in = outermost_;
  const auto list = [&](size_t first, size_t end, std::string_view open, std::string_view close) {
    for (size_t i = first; i < end; ++i) {
      out << (i == first ? open : ",") << info.labels[i] << ":" << info.members[i];
    }
    if (first != end) out << close;
  };
  const bool is_packed = info.numbers[1] != 0;
  list(0, info.numbers[0], "(", ")");
  list(info.numbers[0], info.members.size(), is_packed ? "<{" : "{", is_packed ? "}>" : "}");
  --depth_;
}

}  // namespace wk::fir
