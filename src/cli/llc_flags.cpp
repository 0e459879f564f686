// LLVM writes a flag as -name or --name, and its value after '=' or as the next word. Names are
// never abbreviated, as getopt would allow.
#include "llc_flags.h"

#include <algorithm>
#include <cstdio>

#include "support/error.h"
#include "support/strings.h"
#include "support/threads.h"

namespace wk::cli {
namespace {

constexpr const char* kHelp = R"(Compiles LLVM IR for AMD GPUs, with the flags of LLVM's llc.
Usage: wavekiln llc [FLAG]... [INPUT]

  -mcpu=NAME                        The processor (default: the module's target-cpu)
  -mattr=+A,-B                      Features, such as +wavefrontsize64
  -mtriple=amdgcn-amd-amdhsa        In place of the module's triple
  -march=amdgcn
  -O0, -O1, -O2, -O3                The optimization level (default: 2)
  -filetype=asm|obj|null            What to write (default: asm)
  -relocation-model=MODEL           Code is always position-independent
  -amdhsa-code-object-version=4|5|6 For a module that names none (default: 6)
  -verify-machineinstrs             Run the back end's self-checks
  -o FILE                           Default: INPUT with .s or .o, or standard output

Flags that only tune LLVM's passes are accepted and ignored.
)";

// They choose among right programs, or only allow more. The first kind has a value only after '='.
constexpr std::string_view kIgnoredSwitches =
    "amdgpu-any-address-space-out-arguments amdgpu-codegenprepare-break-large-phis "
    "amdgpu-codegenprepare-mul24 amdgpu-codegenprepare-widen-constant-loads "
    "amdgpu-dce-in-ra amdgpu-disable-clustered-low-occupancy-reschedule "
    "amdgpu-disable-loop-alignment amdgpu-disable-unclustered-high-rp-reschedule "
    "amdgpu-dpp-combine amdgpu-early-ifcvt amdgpu-early-inline-all amdgpu-enable-delay-alu "
    "amdgpu-enable-pre-ra-optimizations amdgpu-enable-rewrite-partial-reg-uses "
    "amdgpu-enable-vopd amdgpu-function-calls amdgpu-load-store-vectorizer "
    "amdgpu-opt-exec-mask-pre-ra amdgpu-opt-vgpr-liverange amdgpu-scalar-ir-passes "
    "amdgpu-scalarize-global-loads amdgpu-schedule-relaxed-occupancy amdgpu-sdwa-peephole "
    "amdgpu-set-wave-priority amdgpu-spill-sgpr-to-vgpr amdgpu-spill-vgpr-to-agpr "
    "amdgpu-use-amdgpu-trackers asm-verbose disable-block-placement disable-branch-fold "
    "disable-cgp disable-lsr disable-machine-cse disable-machine-licm disable-machine-sink "
    "disable-peephole disable-post-ra disable-promote-alloca-to-lds "
    "disable-promote-alloca-to-vector disable-tail-calls disable-tail-duplicate disable-verify "
    "enable-amdgpu-aa enable-ipra enable-misched enable-new-pm "
    "enable-no-infs-fp-math enable-no-nans-fp-math enable-no-signed-zeros-fp-math "
    "enable-no-trapping-fp-math enable-post-misched enable-unsafe-fp-math fast-isel global-isel "
    "misched-cluster new-reg-bank-select opaque-pointers";
constexpr std::string_view kIgnoredSettings =
    "amdgpu-atomic-optimizer-strategy amdgpu-max-memory-clause "
    "amdgpu-promote-alloca-to-vector-limit amdgpu-sched-strategy amdgpu-schedule-metric-bias "
    "amdgpu-unroll-threshold-local amdgpu-unroll-threshold-private global-isel-abort "
    "inline-threshold misched pre-RA-sched sgpr-regalloc unroll-threshold vgpr-regalloc";

bool is_among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (take_until(list, " ") == word) return true;
  }
  return false;
}

class LlcFlags {
 public:
  explicit LlcFlags(std::span<const char* const> words) : words_(words) {
    line_.command = Command::compile;
    line_.compile.format = "ll";
    line_.compile.output = driver::OutputKind::assembly;
    line_.compile.threads = usable_cores();
    line_.compile.needs_target = true;
  }

  std::optional<CommandLine> parse() {
    for (bool has_flags = true; !words_.empty();) {
      std::string_view word = next_word();
      if (has_flags && word == "--") {
        has_flags = false;
      } else if (has_flags && word.size() > 1 && unwrap(word, "-")) {
        unwrap(word, "-");
        if (!read_flag(word)) return std::nullopt;
      } else if (!std::exchange(line_.input, word).empty()) {
        misuse("llc takes one input, and '{}' is a second", word);
      }
    }
    if (line_.input.empty()) line_.input = "-";
    if (writes_nothing_) line_.output = "/dev/null";
    if (line_.output.empty()) line_.output = default_output();
    return std::move(line_);
  }

 private:
  std::string_view next_word() { return std::exchange(words_, words_.subspan(1)).front(); }

  std::string_view value() {
    if (value_) return *value_;
    if (words_.empty()) misuse("-{} needs a value", name_);
    return next_word();
  }

  std::string_view choice(std::string_view choices) {
    const std::string_view chosen = value();
    if (!is_among(chosen, choices))
      misuse("-{} takes one of: {}; not '{}'", name_, choices, chosen);
    return chosen;
  }

  // False if nothing more is to be done.
  bool read_flag(std::string_view word) {
    const bool has_value = word.find('=') != std::string_view::npos;
    name_ = take_until(word, "=");
    value_ = has_value ? std::optional(word) : std::nullopt;
    if (name_.size() == 2 && name_[0] == 'O' && !has_value) {
      value_ = name_.substr(1);
      name_ = "O";
    }
    if (name_ == "help" || name_ == "h" || name_ == "version") {
      std::fputs(name_ == "version" ? "wavekiln " WAVEKILN_VERSION "\n" : kHelp, stdout);
      return false;
    }
    apply_flag();
    return true;
  }

  void apply_flag() {
    driver::CompileOptions& options = line_.compile;
    if (name_ == "o") {
      line_.output = value();
    } else if (name_ == "O") {
      options.optimization = choice("0 1 2 3")[0] - '0';
    } else if (name_ == "mcpu") {
      options.target = value();
    } else if (name_ == "mattr") {
      (options.features += options.features.empty() ? "" : ",") += value();
    } else if (name_ == "mtriple") {
      options.triple = checked_triple(value());
    } else if (name_ == "march") {
      choice("amdgcn");
      if (options.triple.empty()) options.triple = "amdgcn-amd-amdhsa";
    } else if (name_ == "filetype") {
      const std::string_view type = choice("asm obj null");
      options.output = type == "asm" ? driver::OutputKind::assembly : driver::OutputKind::obj;
      writes_nothing_ = type == "null";
    } else if (name_ == "amdhsa-code-object-version") {
      options.code_object_version = choice("4 5 6")[0] - '0';
    } else if (name_ == "verify-machineinstrs") {
      options.verify = value_ != "0" && value_ != "false";
    } else if (name_ == "relocation-model") {
      choice("pic static dynamic-no-pic");
    } else if (name_ == "code-model") {
      choice("small");
    } else if (name_ == "fp-contract") {
      choice("fast on");
    } else if (name_ == "x") {
      choice("ir");
    } else if (is_among(name_, kIgnoredSettings)) {
      value();
    } else if (!is_among(name_, kIgnoredSwitches)) {
      misuse("the flag '-{}' is unknown or not supported; see 'wavekiln llc --help'", name_);
    }
  }

  // Other systems start a kernel in other ways.
  static std::string_view checked_triple(std::string_view triple) {
    if (!driver::is_amd_triple(triple) || triple.find("amdpal") != std::string_view::npos ||
        triple.find("mesa3d") != std::string_view::npos)
      misuse("-mtriple={} is not supported; code is written for amdgcn-amd-amdhsa", triple);
    return triple;
  }

  std::string default_output() const {
    if (line_.input == "-") return "-";
    std::string_view stem = line_.input;
    if (!unwrap(stem, "", ".ll")) unwrap(stem, "", ".bc");
    return fmt::format("{}.{}", stem, line_.compile.output == driver::OutputKind::obj ? 'o' : 's');
  }

  std::span<const char* const> words_;
  std::string_view name_;
  std::optional<std::string_view> value_;
  CommandLine line_;
  bool writes_nothing_ = false;
};

}  // namespace

std::optional<CommandLine> parse_llc_flags(std::span<const char* const> words) {
  return LlcFlags(words).parse();
}

}  // namespace wk::cli
