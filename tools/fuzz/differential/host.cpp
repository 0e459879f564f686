// The outside judge, which shares nothing with Wavekiln.
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <barrier>
#include <filesystem>
#include <regex>
#include <thread>

#include "judges.h"
#include "support/error.h"
#include "support/files.h"

namespace wk::fuzz {
namespace {

thread_local int work_item = 0;
thread_local std::barrier<>* group_barrier = nullptr;

// One address space, and the built-in functions through pointers that the kernel is given.
std::string for_host(std::string text) {
  constexpr std::pair<const char*, const char*> kChanges[] = {
      {R"(,? addrspace\(\d\)| syncscope\("\w+"\)|amdgpu_kernel )", ""},
      {R"(\.p\d)", ".p0"},
      {"addrspacecast", "bitcast"},
      {R"(i32 %uniform\) "[^ ]*)", "i32 %uniform, ptr %get_id, ptr %wait)"},
      {"@llvm.amdgcn.workitem.id.x", "%get_id"},
      {"@llvm.amdgcn.s.barrier", "%wait"}};
  for (const auto& [from, to] : kChanges) text = std::regex_replace(text, std::regex(from), to);
  return text;
}

void call(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0) {
    fail({}, "{} failed", words[0]);
  }
}

}  // namespace

std::vector<uint8_t> run_on_host(const Program& program) {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "wavekiln-fuzz-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fail({}, "cannot make '{}'", folder);
  const std::shared_ptr<void> remover(nullptr, [&](void*) { fs::remove_all(folder); });
  write_file(folder + "/k.ll", for_host(program.text));
  call({"clang-22", "-O0", "-w", "-shared", "-fPIC", folder + "/k.ll", "-o", folder + "/k.so",
        "-lm"});
  void* library = dlopen((folder + "/k.so").c_str(), RTLD_NOW);
  if (library == nullptr) fail({}, "{}", dlerror());
  using Kernel = void(const uint8_t*, uint8_t*, uint32_t, int (*)(), void (*)());
  auto* kernel = reinterpret_cast<Kernel*>(dlsym(library, "fuzz"));

  std::vector<uint8_t> output = program.input;
  std::barrier barrier(kGroup);
  std::vector<std::jthread> threads(kGroup);
  for (unsigned id = 0; id < kGroup; ++id) {
    threads[id] = std::jthread([&, id] {
      work_item = static_cast<int>(id);
      group_barrier = &barrier;
      kernel(
          program.input.data(), output.data(), program.uniform, [] { return work_item; },
          [] { group_barrier->arrive_and_wait(); });
    });
  }
  threads.clear();
  dlclose(library);
  return output;
}

}  // namespace wk::fuzz
