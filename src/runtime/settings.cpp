#include "runtime/settings.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "support/error.h"
#include "support/threads.h"

namespace wk::runtime {
namespace {

constexpr unsigned kMaxThreads = 4096;

std::string_view text_of(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

// That of the first variable that is set.
std::optional<unsigned> number_of(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const std::string_view text = text_of(name);
    if (text.empty()) continue;
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end())
      fail({}, "{} is '{}', which is no number", name, text);
    return number;
  }
  return std::nullopt;
}

// Ranks that their launcher has not bound to cores share the machine's.
unsigned own_cores() {
  const unsigned ranks =
      number_of({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE"})
          .value_or(1);
  return std::min<unsigned>(usable_cores(), sysconf(_SC_NPROCESSORS_ONLN) / std::max(ranks, 1U));
}

}  // namespace

Settings Settings::from_environment() {
  return {
      .device = std::string(text_of("WAVEKILN_DEVICE")),
      .stats_file = std::string(text_of("WAVEKILN_STATS")),
      .checks = number_of({"WAVEKILN_CHECK"}).value_or(0) != 0,
      .poisons = number_of({"WAVEKILN_POISON"}).value_or(0) != 0,
      .is_eager = number_of({"WAVEKILN_EAGER"}).value_or(0) != 0,
      .threads = std::clamp(number_of({"WAVEKILN_THREADS"}).value_or(own_cores()), 1U, kMaxThreads),
      // Open MPI, MPICH and Intel MPI, MVAPICH, Cray's launcher, and Slurm.
      .local_rank = number_of({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                               "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"})
                        .value_or(0)};
}

}  // namespace wk::runtime
