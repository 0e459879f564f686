// What the linker's --wrap sends calls to, from the program and from Flang's runtime alike.
//
// Without --wrap, as when another driver links, the names with `__real` are null.
#include <pthread.h>

#include <cstddef>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

void wavekiln_freeing(void* address);
[[gnu::weak]] void __real_free(void* address);
[[gnu::weak]] void __real__FortranAStopStatement(int code, bool is_error, bool is_quiet);
[[gnu::weak]] void __real__FortranAStopStatementText(const char* text, size_t length, bool is_error,
                                                     bool is_quiet);

// The runtime's own calls of free() are renamed to this.
void wavekiln_free_untracked(void* address) {
  (__real_free != nullptr ? __real_free : free)(address);
}

void __wrap_free(void* address) {
  wavekiln_freeing(address);
  __real_free(address);
}

// Of several threads that stop the program, the first speaks.
static pthread_mutex_t stopping = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void __wrap__FortranAStopStatement(int code, bool is_error, bool is_quiet) {
  pthread_mutex_lock(&stopping);
  __real__FortranAStopStatement(code, is_error, is_quiet);
}

void __wrap__FortranAStopStatementText(const char* text, size_t length, bool is_error,
                                       bool is_quiet) {
  pthread_mutex_lock(&stopping);
  __real__FortranAStopStatementText(text, length, is_error, is_quiet);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
