#include "code.h"

#include <algorithm>

#include "support/bits.h"

namespace wk::fuzz {

int Type::width() const {
  if (!is_float()) return std::stoi(element.substr(1));
  return element == "double" ? 64 : element == "float" ? 32 : 16;
}

std::string Type::text() const {
  return lanes == 0 ? element : fmt::format("<{} x {}>", lanes, element);
}

std::string Type::suffix() const {
  const std::string scalar =
      is_float() ? fmt::format("{}f{}", element == "bfloat" ? "b" : "", width()) : element;
  return lanes == 0 ? scalar : fmt::format("v{}{}", lanes, scalar);
}

void Code::start_block(const std::string& name) {
  block = name;
  lines.push_back(name.substr(1) + ":");
}

Value Code::emit(const Type& type, const std::string& text, const Values& operands) {
  Value result{type, new_name(), std::ranges::all_of(operands, &Value::is_uniform)};
  line("{} = {}", result.name, text);
  return result;
}

Value Code::emit_divergent(const Type& type, const std::string& text) {
  return emit(type, text, {{.is_uniform = false}});
}

Value Code::binary(std::string_view op, const Value& a, const Value& b) {
  return emit(a.type, fmt::format("{} {}, {}", op, a.text(), b.name), {a, b});
}

Value Code::cast(std::string_view op, const Value& x, const Type& to) {
  return x.type == to ? x : emit(to, fmt::format("{} {} to {}", op, x.text(), to.text()), {x});
}

Value Code::compare(std::string_view predicate, const Value& a, const Value& b) {
  return emit(
      a.type.with_element("i1"),
      fmt::format("{}cmp {} {}, {}", a.type.is_float() ? 'f' : 'i', predicate, a.text(), b.name),
      {a, b});
}

Value Code::select(const Value& condition, const Value& a, const Value& b) {
  return emit(a.type, fmt::format("select {}, {}, {}", condition.text(), a.text(), b.text()),
              {condition, a, b});
}

Value Code::intrinsic(const std::string& name, const Type& result, const Values& operands) {
  std::string arguments;
  for (const Value& x : operands) {
    arguments += (arguments.empty() ? "" : ", ") + x.text();
  }
  return emit(result, fmt::format("call {} @llvm.{}({})", result.text(), name, arguments),
              operands);
}

Value Code::member(const Value& aggregate, size_t index) {
  return emit(aggregate.type.members[index],
              fmt::format("extractvalue {}, {}", aggregate.text(), index), {aggregate});
}

Pointer Code::element(const Pointer& base, const std::string& type, const Value& index) {
  Pointer result{base.space, new_name()};
  line("{} = getelementptr inbounds {}, {}, {}", result.name, type, base.text(), index.text());
  return result;
}

Value Code::number(const Type& type, int64_t number) {
  const std::string digits = std::to_string(sign_extend(number, std::min(type.width(), 64)));
  return {type, type.lanes == 0 ? digits : fmt::format("splat ({} {})", type.element, digits)};
}

bool Code::optional(const std::function<void()>& write) {
  const bool is_kept = choose.keeps_next_part();
  const size_t line_count = lines.size();
  const size_t value_count = values.size();
  const std::string first_block = block;
  write();
  if (is_kept) return true;
  lines.resize(line_count);
  block = first_block;
  for (size_t i = value_count; i < values.size(); ++i) values[i].name = zero(kI1).name;
  return false;
}

Value Code::optional(const Value& otherwise, const std::function<Value()>& write) {
  Value result;
  if (!optional([&] { result = write(); })) result.name = otherwise.name;
  return result;
}

}  // namespace wk::fuzz
