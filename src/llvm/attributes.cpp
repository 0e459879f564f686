#include "llvm/attributes.h"

#include <charconv>

#include "llvm/keywords.h"

namespace wk::llvm {
namespace {

using Key = FunctionAttributes::Key;
using Setting = FunctionAttributes::Setting;

// Every attribute of LLVM 7 to 22 that is spelled as a word.
constexpr std::string_view kAttributeWords =
    "align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin "
    "byref byval captures cold convergent coro_elide_safe coro_only_destroy_when_complete "
    "dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null "
    "disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot hybrid_patchable immarg "
    "inaccessiblemem_or_argmemonly inaccessiblememonly initializes inlinehint inreg jumptable "
    "memory minsize mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check "
    "nocreateundeforpoison nodivergencesource noduplicate noext nofpclass nofree noimplicitfloat "
    "noinline nomerge nonlazybind nonnull nooutline noprofile norecurse noredzone noreturn "
    "nosanitize_bounds nosanitize_coverage nosync noundef nounwind null_pointer_is_valid optdebug "
    "optforfuzzing optnone optsize presplitcoroutine range readnone readonly returned "
    "returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress "
    "sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime "
    "sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext skipprofile "
    "speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync "
    "swifterror swiftself uwtable vscale_range willreturn writable writeonly zeroext ";

constexpr auto kAttributes = [] {
  WordMap<bool, std::ranges::count(kAttributeWords, ' ')> words;
  for (std::string_view rest = kAttributeWords; !rest.empty();) {
    const size_t size = rest.find(' ');
    words.set(rest.substr(0, size), true);
    rest.remove_prefix(size + 1);
  }
  return words;
}();

// Those like "no-nans-fp-math" only allow more, and compilers set the same as flags on each
// instruction, so they are left out.
constexpr auto kKeys = make_word_map<Key>({
    {"alwaysinline", Key::always_inline},
    {"noinline", Key::no_inline},
    {"target-cpu", Key::target_cpu},
    {"target-features", Key::target_features},
    {"amdgpu-flat-work-group-size", Key::group_size},
    {"uniform-work-group-size", Key::uniform_group_size},
    {"amdgpu-waves-per-eu", Key::waves_per_simd},
    {"amdgpu-num-sgpr", Key::max_sgprs},
    {"amdgpu-num-vgpr", Key::max_vgprs},
    {"amdgpu-unsafe-fp-atomics", Key::unsafe_fp_atomics},
    {"denormal-fp-math", Key::denormals},
    {"denormal-fp-math-f32", Key::denormals_f32},
});

// The name of the attribute that comes next, or nothing. Its argument stays unread.
std::string_view accept_attribute(Cursor& in) {
  if (!kAttributes.may_start_with(in.peek(), in.peek(1))) return {};
  const std::string_view word = in.peek_word();
  if (kAttributes.find(word) == nullptr) return {};
  in.advance(word.size());
  return word;
}

void skip_argument(Cursor& in) {
  if (in.peek() == '(') in.skip_group();
  if (in.accept('=')) in.number();
}

// "key" or "key"="value"
std::pair<std::string_view, std::string_view> read_string_attribute(Cursor& in) {
  const std::string_view key = in.string();
  return {key, in.accept('=') ? in.string() : ""};
}

bool accept_group_sign(Cursor& in) {
  return in.peek() == '#' && is_digit(in.peek(1)) && in.accept('#');
}

// "N" or "N,M". A missing second number is 0.
std::pair<uint32_t, uint32_t> parse_numbers(const Setting& setting) {
  std::array<uint32_t, 2> numbers{};
  const char* next = setting.value.begin();
  const char* const end = setting.value.end();
  for (uint32_t& number : numbers) {
    while (next != end && *next == ' ') ++next;
    const auto parsed = std::from_chars(next, end, number);
    if (parsed.ec != std::errc()) break;
    if (parsed.ptr == end) return {numbers[0], numbers[1]};
    if (*parsed.ptr != ',') break;
    next = parsed.ptr + 1;
  }
  fail(setting.location, "this attribute takes one number, or two with a comma between them");
}

// The value is "output[,input]". The hardware can flush either alone, but keeping denormals is
// right unless both may be flushed.
bool flushes_denormals(std::string_view mode) {
  return mode == "preserve-sign" || mode == "preserve-sign,preserve-sign";
}

void apply_setting(Key key, const Setting& setting, ir::Function& function) {
  using enum ir::FunctionFlag;
  constexpr uint32_t kMaxGroupSize = 1024;
  const std::string_view value = setting.value;
  auto& flags = function.flags;
  switch (key) {
    case Key::always_inline: flags.set(always_inline); break;
    case Key::no_inline: flags.set(no_inline); break;
    case Key::target_cpu: function.target_cpu = value; break;
    case Key::target_features:
      flags.set(needs_wave64, value.find("+wavefrontsize64") != std::string_view::npos);
      // Before LLVM 11 the denormal mode was a feature.
      flags.set(flushes_f32_denormals, value.find("-fp32-denormals") != std::string_view::npos);
      break;
    case Key::group_size: {
      const auto [least, most] = parse_numbers(setting);
      if (most == 0 || least > most || most > kMaxGroupSize) {
        fail(setting.location, "the work-group size must be \"least,most\", with at most {}",
             kMaxGroupSize);
      }
      function.max_group_size = most;
      break;
    }
    case Key::uniform_group_size: flags.set(uniform_group_size, value != "false"); break;
    case Key::waves_per_simd:
      std::tie(function.min_waves_per_simd, function.max_waves_per_simd) = parse_numbers(setting);
      break;
    case Key::max_sgprs: function.max_sgprs = parse_numbers(setting).first; break;
    case Key::max_vgprs: function.max_vgprs = parse_numbers(setting).first; break;
    case Key::unsafe_fp_atomics: flags.set(unsafe_fp_atomics, value == "true"); break;
    case Key::denormals:
      flags.set(flushes_f16_f64_denormals, flushes_denormals(value));
      [[fallthrough]];
    case Key::denormals_f32: flags.set(flushes_f32_denormals, flushes_denormals(value)); break;
  }
}

// Before LLVM 12, byval and sret could leave the type to the typed pointer that they mark.
ir::Type read_pointee(Cursor& in, TypeReader& types, Location type_start) {
  if (in.accept('(')) {
    const ir::Type type = types.value_type();
    in.expect(')');
    return type;
  }
  if (!type_start.known()) in.fail_expecting("'('");
  const Location resume = in.location();
  in.seek(type_start);
  const ir::Type type = types.pointee_type();
  in.seek(resume);
  return type;
}

}  // namespace

void FunctionAttributes::read(Cursor& in) {
  for (;;) {
    Setting setting{.location = in.location()};
    std::string_view name;
    if (accept_group_sign(in)) {
      add_group(in.number());
    } else if (in.accept("align")) {
      alignment_ = read_alignment(in);
    } else if (in.peek() == '"') {
      std::tie(name, setting.value) = read_string_attribute(in);
    } else {
      name = accept_attribute(in);
      if (name.empty()) return;
      skip_argument(in);
    }
    set(name, setting.value, setting.location);
  }
}

void FunctionAttributes::set(std::string_view name, std::string_view value, Location location) {
  if (const Key* key = kKeys.find(name)) settings_[static_cast<size_t>(*key)] = {value, location};
}

void FunctionAttributes::apply(const Groups& groups, ir::Function& function) const {
  auto settings = settings_;
  for (const uint64_t number : groups_) {
    const auto group = groups.find(number);
    if (group == groups.end()) continue;  // As LLVM allows.
    for (size_t i = 0; i < settings.size(); ++i) {
      if (!settings[i].location.known()) settings[i] = group->second.settings_[i];
    }
  }
  for (size_t i = 0; i < settings.size(); ++i) {
    if (settings[i].location.known()) apply_setting(static_cast<Key>(i), settings[i], function);
  }
}

void skip_call_attributes(Cursor& in) {
  while (in.peek() != '%') {
    if (accept_group_sign(in)) {
      in.number();
    } else if (in.peek() == '"') {
      read_string_attribute(in);
    } else {
      if (accept_attribute(in).empty()) return;
      skip_argument(in);
    }
  }
}

void read_parameter_attributes(Cursor& in, TypeReader& types, ir::Parameter& parameter,
                               Location type_start) {
  while (in.peek() != '%') {
    if (in.accept("noundef")) continue;
    if (in.accept("align")) {
      parameter.alignment = read_alignment(in);
    } else if (in.peek() == '"') {
      read_string_attribute(in);
    } else {
      const std::string_view name = accept_attribute(in);
      if (name.empty()) return;
      const ir::ParameterFlag* flag = kParameterFlags.find(name);
      if (flag != nullptr) parameter.flags.set(*flag);
      if (flag != nullptr && kFlagsWithPointee.has(*flag)) {
        parameter.pointee = read_pointee(in, types, type_start);
      } else {
        skip_argument(in);
      }
    }
  }
}

uint32_t read_alignment(Cursor& in) {
  const bool is_bracketed = !in.accept('=') && in.accept('(');
  const Location start = in.location();
  const uint32_t bytes = checked_alignment(in.number(), start);
  if (is_bracketed) in.expect(')');
  return bytes;
}

ir::CallingConvention read_calling_convention(Cursor& in) {
  const std::string_view word = in.peek_word();
  if (const auto* convention = in.accept_from(kConventions)) return *convention;
  if (word.starts_with("amdgpu_") || word.starts_with("ptx_") || word.starts_with("cc") ||
      word.ends_with("cc")) {
    fail(in.location(), "the calling convention '{}' is not supported; a kernel is amdgpu_kernel",
         word);
  }
  return ir::CallingConvention::c;
}

}  // namespace wk::llvm
