// The state of print_text().
#pragma once

#include <map>
#include <string>
#include <vector>

#include "spirv/format/binary.h"
#include "spirv/text/syntax.h"
#include "support/groups.h"

namespace wk::spirv {

class Printer {
 public:
  explicit Printer(const Binary& binary);
  std::string run();

 private:
  // print_module.cpp
  void name_symbols();
  void print_header();
  void print_entry(const Instruction& it);
  void print_global(const Instruction& it);
  const std::string& type(Id id);
  std::string structure(const Instruction& it);
  std::string constant(Id id, bool with_type = true);
  std::string scalar(const Instruction& it) const;
  std::string symbols(std::span<const Id> ids) const;
  std::vector<std::string> decorations(Id id) const;
  static std::string joined(const std::vector<std::string>& items, std::string_view open = {},
                            std::string_view close = {});
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... arguments) {
    (out_ += fmt::format(format, std::forward<Args>(arguments)...)) += '\n';
  }

  // print_code.cpp
  struct Parts {
    std::vector<Id> values;
    std::vector<std::pair<Kind, uint32_t>> enumerants;
    std::vector<std::string> attributes;  // As the generic form has them.
    std::vector<std::string> extras;      // Those that no custom form has a place for.
    std::string literals;
    std::string alignment;
    std::vector<std::string> successors;
  };
  void print_function(std::span<const Instruction> code);
  void import_globals(std::span<const Instruction> code);
  std::string merges(std::span<const Instruction> code) const;
  void print_instruction(const Instruction& it);
  void cast_operands(const Instruction& it, const Spelling& row, std::span<const Id> operands);
  Parts take_apart(const Instruction& it);
  std::string custom_form(const Instruction& it, const Spelling& row, const Parts& parts);
  std::string values(std::span<const Id> ids) const;
  std::string types(std::span<const Id> ids);
  std::string successor(Id label);

  const Binary& binary_;
  std::string out_;
  std::vector<std::string> names_;   // Of types, and of symbols with their '@'.
  std::vector<uint32_t> positions_;  // Of each label among its function's.
  Groups<const Instruction*> annotations_;
  size_t type_bytes_ = 0;
  unsigned depth_ = 0;
  Id label_ = 0;
  std::map<Id, Id> casts_;  // The types that operands of the instruction `cast_user_` are cast to.
  Id cast_user_ = 0;
};

}  // namespace wk::spirv
