#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>
#include <new>
#include <vector>

#include "driver/pipeline.h"
#include "driver/runner.h"
#include "support/diagnostic.h"
#include "support/parallel.h"
#include "wavekiln.h"

struct wavekiln_module {
  std::shared_ptr<const wk::Source> source;
  wk::driver::Runner runner;
  std::mutex turn;
};

namespace wk {
namespace {

using SharedSource = std::shared_ptr<const Source>;

std::string text_or(const char* text, const char* absent) {
  return text != nullptr ? text : absent;
}

// C lets an enumeration hold any number, and C++ does not.
template <class Enum>
unsigned number_of(const Enum& value) {
  unsigned number = 0;
  static_assert(sizeof number == sizeof value);
  std::memcpy(&number, &value, sizeof number);
  return number;
}

SharedSource copy_input(const wavekiln_input& input) {
  if (input.data == nullptr && input.size != 0) misuse("an input has a size but no data");
  return std::make_shared<Source>(
      text_or(input.name, "<memory>"),
      std::string_view(static_cast<const char*>(input.data), input.size));
}

// Sets `source` to the first input.
driver::CompileOptions convert(const wavekiln_input* inputs, size_t count,
                               const wavekiln_options* given, SharedSource& source) {
  using enum driver::OutputKind;
  constexpr driver::OutputKind kKinds[] = {hsaco, obj, assembly, llvm, spirv};
  const wavekiln_options options = given != nullptr ? *given : wavekiln_options{};
  if (inputs == nullptr || count == 0) misuse("there is no input");
  if (number_of(options.output) >= std::size(kKinds))
    misuse("the options ask for an unknown kind of output");
  source = copy_input(inputs[0]);
  driver::CompileOptions settings{.target = text_or(options.target, ""),
                                  .features = text_or(options.features, ""),
                                  .output = kKinds[options.output],
                                  .optimization = options.unoptimized != 0 ? 0U : 2U,
                                  .threads = std::max(options.threads, 1U),
                                  .max_vgprs = options.max_vgprs,
                                  .max_sgprs = options.max_sgprs};
  for (size_t i = 1; i < count; ++i) settings.libraries.push_back(copy_input(inputs[i]));
  return settings;
}

driver::LaunchRequest convert(const wavekiln_dispatch& dispatch) {
  const auto used = [](const uint32_t (&sizes)[3]) {
    const uint32_t* end = std::ranges::find(sizes, 0);
    if (std::any_of(end, std::end(sizes), std::identity()))
      misuse("only the last dimensions of a grid or a block can be 0");
    return std::vector(sizes, end);
  };
  if (dispatch.grid[0] == 0) misuse("the grid has no work-items");
  return {text_or(dispatch.kernel, ""),
          used(dispatch.grid),
          used(dispatch.block),
          {std::begin(dispatch.offset), std::end(dispatch.offset)},
          dispatch.shared_bytes};
}

device::Argument convert(const wavekiln_argument& argument) {
  using enum device::ArgumentKind;
  const unsigned kind = number_of(argument.kind);
  if (kind > WAVEKILN_LOCAL) misuse("an argument is of an unknown kind");
  if (kind == WAVEKILN_LOCAL)
    return {.kind = local,
            .local_bytes = static_cast<uint32_t>(std::min<size_t>(argument.size, UINT32_MAX))};
  if (argument.data != nullptr)
    return {kind == WAVEKILN_VALUE ? value : buffer,
            {static_cast<uint8_t*>(argument.data), argument.size}};
  if (kind == WAVEKILN_VALUE) misuse("a value has no data");
  return {.kind = buffer, .is_null = true};
}

// Owns what the public part points to.
class Result : public wavekiln_result {
 public:
  // `work` gives the output, and sets the source that its errors have their places in.
  template <class Work>
  explicit Result(const Work& work) : wavekiln_result{} {
    SharedSource source;
    try {
      output_ = work(source);
    } catch (const std::exception&) {
      describe(current_error(), source.get());
    }
    output = output_.c_str();
    output_size = output_.size();
    diagnostics = diagnostics_.data();
    diagnostic_count = diagnostics_.size();
    message = message_.c_str();
  }

 private:
  void describe(Error error, const Source* source) {
    if (source != nullptr) driver::note_origin(*source, error);
    status = static_cast<wavekiln_status>(error.kind);
    message_ = render(error, source);
    items_ = error.notes;
    items_.insert(items_.begin(), {error.location, error.text});
    for (const Error::Note& item : items_) {
      const bool has_place =
          source != nullptr && item.location.known() && has_lines(source->text());
      const Position position = has_place ? position_of(item.location, source->text()) : Position{};
      diagnostics_.push_back({item.text.c_str(), position.line, position.column});
    }
  }

  std::string output_;
  std::string message_;
  std::vector<Error::Note> items_;
  std::vector<wavekiln_diagnostic> diagnostics_;
};

template <class Work>
const wavekiln_result* result_of(const Work& work) {
  try {
    return new Result(work);
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace
}  // namespace wk

const wavekiln_result* wavekiln_compile(const char* name, const char* text, size_t size,
                                        const wavekiln_options* options) {
  const wavekiln_input input{name, text, size};
  return wavekiln_link(&input, 1, options);
}

const wavekiln_result* wavekiln_link(const wavekiln_input* inputs, size_t count,
                                     const wavekiln_options* options) {
  return wk::result_of([&](wk::SharedSource& source) {
    const wk::driver::CompileOptions settings = wk::convert(inputs, count, options, source);
    if (settings.target.empty()) wk::misuse("the options must name a target, such as gfx1100");
    const wk::Team team(settings.threads);
    return wk::driver::compile(*source, settings).output;
  });
}

const wavekiln_result* wavekiln_load(const wavekiln_input* inputs, size_t count,
                                     const wavekiln_options* options, const char* device,
                                     wavekiln_module** module) {
  if (module != nullptr) *module = nullptr;
  return wk::result_of([&](wk::SharedSource& source) {
    if (module == nullptr) wk::misuse("there is no place for the module");
    const wk::driver::CompileOptions settings = wk::convert(inputs, count, options, source);
    const wk::Team team(settings.threads);
    *module = new wavekiln_module{source, {*source, wk::text_or(device, "sim"), settings}, {}};
    return "";
  });
}

const wavekiln_result* wavekiln_launch(wavekiln_module* module, const wavekiln_dispatch* dispatch) {
  return wk::result_of([&](wk::SharedSource& source) {
    if (module == nullptr || dispatch == nullptr)
      wk::misuse("a launch needs a module and a dispatch");
    if (dispatch->arguments == nullptr && dispatch->argument_count != 0)
      wk::misuse("the arguments have a count but no data");
    source = module->source;
    std::vector<wk::driver::RunArgument> arguments;
    arguments.reserve(dispatch->argument_count);
    for (size_t i = 0; i < dispatch->argument_count; ++i)
      arguments.emplace_back(wk::convert(dispatch->arguments[i]), i + 1);
    const std::lock_guard turn(module->turn);
    module->runner.launch(wk::convert(*dispatch), arguments);
    return "";
  });
}

void wavekiln_unload(wavekiln_module* module) { delete module; }

void wavekiln_free(const wavekiln_result* result) { delete static_cast<const wk::Result*>(result); }

const char* wavekiln_version() { return WAVEKILN_VERSION; }
