// From the names that users and ELF headers give a target, and back.
#include "target/target.h"

#include <algorithm>
#include <optional>

#include "support/error.h"
#include "support/strings.h"

namespace wk {
namespace {

constexpr unsigned kXnackShift = 8;
constexpr unsigned kSrameccShift = 10;
constexpr uint32_t kGenericVersion1 = 1U << 24;

// Looks a key up in a list of `key` and `key=value` words.
std::optional<std::string_view> look_up(std::string_view key, std::string_view words) {
  while (!words.empty()) {
    std::string_view word = take_until(words, " ");
    if (take_until(word, "=") == key) return word;
  }
  return std::nullopt;
}

constexpr Processor kVulkan{
    .name = "vulkan",
    .generation = Generation::gfx10,
    .features = {Feature::portable, Feature::flat_addressing, Feature::global_instructions,
                 Feature::aperture_registers}};

const Processor& find_processor(std::string_view name) {
  if (name == kVulkan.name) return kVulkan;
  constexpr std::string_view kMarketingNames =
      "tahiti=gfx600 pitcairn=gfx601 verde=gfx601 hainan=gfx602 oland=gfx602 kaveri=gfx700 "
      "hawaii=gfx701 kabini=gfx703 mullins=gfx703 bonaire=gfx704 carrizo=gfx801 iceland=gfx802 "
      "tonga=gfx802 fiji=gfx803 polaris10=gfx803 polaris11=gfx803 tongapro=gfx805 stoney=gfx810";
  name = look_up(name, kMarketingNames).value_or(name);
  for (const Processor& processor : processors()) {
    if (processor.name == name) return processor;
  }
  std::string known;
  for (const Processor& processor : processors()) (known += ' ') += processor.name;
  fail({}, "unknown processor '{}'; choose one of:{} vulkan", name, known);
}

// These tune LLVM's own passes, or repeat what the processor's name already says.
bool cannot_change_meaning(std::string_view feature) {
  constexpr std::string_view kFeatures =
      "promote-alloca load-store-opt si-scheduler enable-ds128 enable-flat-scratch dumpcode "
      "DumpCode unsafe-ds-offset-folding enable-prt-strict-null trap-handler half-rate-64-ops "
      "auto-waitcnt-before-barrier back-off-barrier fp64 s-memrealtime fmaf gws "
      "flat-address-space flat-inst-offsets";
  return look_up(feature, kFeatures) || feature.starts_with("max-private-element-size-") ||
         feature.ends_with("-insts") || feature.ends_with("-inst");
}

// The features that may be switched off, and on where the processor has them.
Features optional_features(std::string_view name) {
  using enum Feature;
  if (name == "flat-for-global") return flat_for_global;
  if (name == "unaligned-buffer-access") return unaligned_global_access;
  if (name == "unaligned-ds-access") return unaligned_local_access;
  if (name == "unaligned-scratch-access") return unaligned_scratch_access;
  if (name == "unaligned-access-mode") {
    return {unaligned_global_access, unaligned_local_access, unaligned_scratch_access};
  }
  if (name == "fast-fmaf") return fast_fma_f32;
  if (name == "vopd") return dual_issue;
  if (name == "sdwa") return sdwa;
  if (name == "dpp") return dpp;
  return {};
}

void append_setting(std::string& id, std::string_view name, Setting setting) {
  if (setting < Setting::off) return;
  ((id += ':') += name) += setting == Setting::on ? '+' : '-';
}

}  // namespace

Target::Target(const Processor& processor) : processor_(&processor), features_(processor.features) {
  if (has(Feature::xnack)) xnack_ = Setting::any;
  if (has(Feature::sramecc)) sramecc_ = Setting::any;
  if (generation() >= Generation::gfx10) wave_size_ = 32;
}

Target Target::parse(std::string_view id, std::string_view features) {
  Target target(find_processor(take_until(id, ":")));
  while (!id.empty()) {
    const std::string_view setting = take_until(id, ":");
    if (!look_up(setting, "xnack+ xnack- sramecc+ sramecc-")) {
      fail({}, "unknown setting '{}' in a target id; write xnack+, xnack-, sramecc+ or sramecc-",
           setting);
    }
    target.set_feature(setting.substr(0, setting.size() - 1), setting.back() == '+');
  }
  while (!features.empty()) {
    std::string_view feature = take_until(features, ",");
    const bool enabled = !feature.starts_with('-');
    if (!enabled || feature.starts_with('+')) feature.remove_prefix(1);
    if (!feature.empty()) target.set_feature(feature, enabled);
  }
  return target;
}

Target Target::from_elf_flags(uint32_t flags, unsigned wave_size) {
  const auto processor = std::ranges::find(processors(), flags & 0xff, &Processor::elf_mach);
  if (processor == processors().end()) {
    fail({}, "the code object is for an unknown processor (number {:#x})", flags & 0xff);
  }
  Target target(*processor);
  target.set_wave_size(wave_size);
  target.set_mode(Feature::xnack, static_cast<Setting>(flags >> kXnackShift & 3));
  target.set_mode(Feature::sramecc, static_cast<Setting>(flags >> kSrameccShift & 3));
  return target;
}

void Target::set_feature(std::string_view feature, bool enabled) {
  const Features native = processor_->features;
  const auto require = [&](bool supported) {
    if (enabled && !supported) fail({}, "{} does not have the feature '{}'", name(), feature);
  };
  if (feature == "wavefrontsize32" || feature == "wavefrontsize64") {
    // As in llc, denying one size leaves the default, so that the order in the list is free.
    if (enabled) set_wave_size(feature.ends_with("32") ? 32 : 64);
  } else if (feature == "xnack" || feature == "sramecc") {
    const Feature mode = feature == "xnack" ? Feature::xnack : Feature::sramecc;
    require(native.has(mode));
    set_mode(mode, enabled ? Setting::on : Setting::off);
  } else if (feature == "cumode") {
    features_.set(Feature::cu_mode, enabled && generation() >= Generation::gfx10);
    features_.set(Feature::misaligned_lds_bug, !enabled && native.has(Feature::misaligned_lds_bug));
  } else if (feature == "tgsplit") {
    require(native.has(Feature::unified_vgpr_file));
    features_.set(Feature::threadgroup_split, enabled);
  } else if (feature == "real-true16") {
    features_.set(Feature::register_halves, enabled && generation() >= Generation::gfx11);
  } else if (const Features optional = optional_features(feature); !optional.empty()) {
    features_ = enabled ? features_ | (optional & native) : features_ - optional;
  } else if (!cannot_change_meaning(feature)) {
    fail({},
         "unknown target feature '{}'; those that matter are wavefrontsize32, wavefrontsize64, "
         "xnack, sramecc, cumode, tgsplit, flat-for-global and unaligned-access-mode",
         feature);
  }
}

void Target::set_wave_size(unsigned lanes) {
  if (lanes != 64 && (lanes != 32 || generation() < Generation::gfx10)) {
    fail({}, "{} has no waves of {} lanes", name(), lanes);
  }
  wave_size_ = lanes;
  const Features wave32_only{Feature::dual_issue, Feature::sixteen_initial_sgprs_bug};
  features_ =
      lanes == 32 ? features_ | (wave32_only & processor_->features) : features_ - wave32_only;
}

void Target::set_mode(Feature feature, Setting setting) {
  if (!processor_->features.has(feature) || setting == Setting::unsupported) return;
  (feature == Feature::xnack ? xnack_ : sramecc_) = setting;
  features_.set(feature, setting != Setting::off);
}

std::string Target::id() const {
  std::string id(name());
  append_setting(id, "sramecc", sramecc_);
  append_setting(id, "xnack", xnack_);
  return id;
}

uint32_t Target::elf_flags() const {
  return processor_->elf_mach | static_cast<uint32_t>(xnack_) << kXnackShift |
         static_cast<uint32_t>(sramecc_) << kSrameccShift |
         (name().ends_with("-generic") ? kGenericVersion1 : 0);
}

}  // namespace wk
