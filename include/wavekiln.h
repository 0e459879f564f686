/* Wavekiln's C API: compiles, links and runs GPU kernels, from memory to memory. An input is LLVM
 * IR, as text or bitcode, or a SPIR-V binary.
 *
 * It keeps no global state, so any number of threads may compile at once. It never prints, and
 * never ends the process. */
#ifndef WAVEKILN_H_
#define WAVEKILN_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAVEKILN_API __attribute__((visibility("default")))

/* The numbers are the program's exit statuses. */
typedef enum wavekiln_status {
  WAVEKILN_OK = 0,
  WAVEKILN_BAD_INPUT = 1, /* Wrong or unsupported. */
  WAVEKILN_BAD_OPTIONS = 2,
  WAVEKILN_FAULT = 3, /* The kernel faulted or deadlocked. */
  WAVEKILN_INTERNAL_ERROR = 70
} wavekiln_status;

typedef enum wavekiln_output_kind {
  WAVEKILN_CODE_OBJECT, /* Linked, and ready to load. */
  WAVEKILN_RELOCATABLE,
  WAVEKILN_ASSEMBLY,
  WAVEKILN_LLVM_IR,
  WAVEKILN_SPIRV /* For the target "vulkan". */
} wavekiln_output_kind;

/* All zeros but `target` is a sound choice. */
typedef struct wavekiln_options {
  const char* target;   /* Such as "gfx1100" or "gfx90a:xnack-". */
  const char* features; /* Such as "+wavefrontsize64", or null. */
  wavekiln_output_kind output;
  int unoptimized;  /* Nonzero for -O0. */
  unsigned threads; /* 0 counts as 1. */
  unsigned max_vgprs;
  unsigned max_sgprs;
} wavekiln_options;

typedef struct wavekiln_diagnostic {
  const char* text;
  unsigned line; /* Both count from 1, the column in bytes. Both are 0 without a place in text. */
  unsigned column;
} wavekiln_diagnostic;

/* All that it points to lasts until wavekiln_free(). A function gives null in place of one only
 * when there is no memory even for that. */
typedef struct wavekiln_result {
  wavekiln_status status;
  const char* output; /* A zero byte follows. */
  size_t output_size;
  const wavekiln_diagnostic* diagnostics; /* An error, then its notes. */
  size_t diagnostic_count;
  const char* message; /* The diagnostics as the program prints them; empty on success. */
} wavekiln_result;

/* `name` stands for the text in messages, and may be null. The text need not end in a zero byte. */
WAVEKILN_API const wavekiln_result* wavekiln_compile(const char* name, const char* text,
                                                     size_t size, const wavekiln_options* options);

typedef struct wavekiln_input {
  const char* name; /* For messages, or null. */
  const void* data;
  size_t size;
} wavekiln_input;

/* Compiles the first input with what it uses from the others, which are libraries of LLVM IR such
 * as ROCm's ocml.bc. */
WAVEKILN_API const wavekiln_result* wavekiln_link(const wavekiln_input* inputs, size_t count,
                                                  const wavekiln_options* options);

/* A module on a device. Threads that share one take turns. */
typedef struct wavekiln_module wavekiln_module;

/* Takes a code object, or inputs like wavekiln_link(), and keeps no pointer to them. `device` is
 * one of `wavekiln run --device`, or null for "sim". `options` and their target may be null. Sets
 * `*module`, to null if it fails. */
WAVEKILN_API const wavekiln_result* wavekiln_load(const wavekiln_input* inputs, size_t count,
                                                  const wavekiln_options* options,
                                                  const char* device, wavekiln_module** module);

typedef enum wavekiln_argument_kind {
  WAVEKILN_VALUE,  /* The bytes of a scalar, a vector or a structure. */
  WAVEKILN_BUFFER, /* Host memory, which the kernel changes in place. Null data is a null pointer.
                    */
  WAVEKILN_LOCAL   /* `size` bytes of local memory. */
} wavekiln_argument_kind;

typedef struct wavekiln_argument {
  wavekiln_argument_kind kind;
  void* data;
  size_t size;
} wavekiln_argument;

typedef struct wavekiln_dispatch {
  const char* kernel;
  uint32_t grid[3];  /* Work-items, not groups. Dimensions that are not used are 0. */
  uint32_t block[3]; /* Zeros choose the kernel's required size, or one that divides the grid. */
  uint64_t offset[3];
  uint32_t shared_bytes; /* Of dynamic LDS for each group. */
  const wavekiln_argument* arguments;
  size_t argument_count;
} wavekiln_dispatch;

/* Runs a kernel to its end. The result has no output. */
WAVEKILN_API const wavekiln_result* wavekiln_launch(wavekiln_module* module,
                                                    const wavekiln_dispatch* dispatch);

WAVEKILN_API void wavekiln_unload(wavekiln_module* module); /* Null does nothing. */

WAVEKILN_API void wavekiln_free(const wavekiln_result* result); /* Null does nothing. */

WAVEKILN_API const char* wavekiln_version(void);

#ifdef __cplusplus
}
#endif

#endif /* WAVEKILN_H_ */
