// Starting and waiting for threads whose jobs take microseconds.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>

namespace wk {

unsigned usable_cores();

// Linux may queue a new thread behind its maker, where it waits milliseconds beside an idle core.
// The thread must not end meanwhile.
void send_to_another_core(pthread_t thread);

// It starts at once, and leaves interrupts to the other threads.
std::jthread start_helper(std::function<void()> work);

// Stays awake for a while first, since waking a core is slow. Gives the new value.
uint32_t await_change(const std::atomic<uint32_t>& word, uint32_t old,
                      std::chrono::microseconds time_awake);

}  // namespace wk
