#include <algorithm>
#include <new>
#include <optional>
#include <vector>

#include "driver/pipeline.h"
#include "support/diagnostic.h"
#include "wavekiln.h"

namespace wk {
namespace {

driver::CompileOptions convert(const wavekiln_options* options) {
  using enum driver::OutputKind;
  constexpr driver::OutputKind kKinds[] = {hsaco, obj, assembly, llvm, spirv};
  if (options == nullptr || options->target == nullptr || *options->target == '\0') {
    throw Error(Error::Kind::usage, {}, "the options must name a target, such as gfx1100");
  }
  if (static_cast<size_t>(options->output) >= std::size(kKinds)) {
    throw Error(Error::Kind::usage, {}, "the options ask for an unknown kind of output");
  }
  return {.target = options->target,
          .features = options->features != nullptr ? options->features : "",
          .output = kKinds[options->output],
          .optimization = options->unoptimized != 0 ? 0U : 2U,
          .threads = std::max(options->threads, 1U),
          .max_vgprs = options->max_vgprs,
          .max_sgprs = options->max_sgprs};
}

// Owns what the public part points to.
class Result : public wavekiln_result {
 public:
  Result(const char* name, std::string_view text, const wavekiln_options* options)
      : wavekiln_result{} {
    std::optional<Source> source;
    try {
      const driver::CompileOptions settings = convert(options);
      output_ = driver::compile(source.emplace(name, std::string(text)), settings).output;
    } catch (const std::exception&) {
      describe(current_error(), source ? &*source : nullptr);
    }
    output = output_.c_str();
    output_size = output_.size();
    diagnostics = diagnostics_.data();
    diagnostic_count = diagnostics_.size();
    message = message_.c_str();
  }

 private:
  void describe(const Error& error, const Source* source) {
    status = static_cast<wavekiln_status>(error.kind);
    message_ = render(error, source);
    items_ = error.notes;
    items_.insert(items_.begin(), {error.location, error.text});
    for (const Error::Note& item : items_) {
      const bool has_place = source != nullptr && item.location.known();
      const Position position = has_place ? position_of(item.location, source->text()) : Position{};
      diagnostics_.push_back({item.text.c_str(), position.line, position.column});
    }
  }

  std::string output_;
  std::string message_;
  std::vector<Error::Note> items_;
  std::vector<wavekiln_diagnostic> diagnostics_;
};

}  // namespace
}  // namespace wk

const wavekiln_result* wavekiln_compile(const char* name, const char* text, size_t size,
                                        const wavekiln_options* options) {
  try {
    return new wk::Result(name != nullptr ? name : "<memory>", {text, size}, options);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void wavekiln_free(const wavekiln_result* result) { delete static_cast<const wk::Result*>(result); }

const char* wavekiln_version() { return WAVEKILN_VERSION; }
