// Loops over lanes in the widest vector instructions that the host has.
#pragma once

#ifdef __x86_64__
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): glibc 2.36 needs it.
#define _Bool bool
#include <sys/platform/x86.h>
#endif

namespace wk::sim {

#ifdef __x86_64__
// All that `body` calls is compiled into it.
template <class Body>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(Body body) {
  body();
}

template <class Body>
[[gnu::noinline]] void run_with_sse2(Body body) {
  body();
}

// The C library has asked the processor already, which a virtual machine is slow to answer.
inline const bool kHostHasAvx2 =
    CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(BMI2);

template <class Body>
void vectorized(Body body) {
  kHostHasAvx2 ? run_with_avx2(body) : run_with_sse2(body);
}
#else
template <class Body>
void vectorized(Body body) {
  body();
}
#endif

}  // namespace wk::sim
