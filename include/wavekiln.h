/* Wavekiln's C API: compiles LLVM IR text or a SPIR-V binary for a GPU, from memory to memory.
 *
 * It keeps no global state, so any number of threads may compile at once. It never prints, and
 * never ends the process. */
#ifndef WAVEKILN_H_
#define WAVEKILN_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAVEKILN_API __attribute__((visibility("default")))

/* The numbers are the program's exit statuses. */
typedef enum wavekiln_status {
  WAVEKILN_OK = 0,
  WAVEKILN_BAD_INPUT = 1, /* Wrong or unsupported. */
  WAVEKILN_BAD_OPTIONS = 2,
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
  unsigned line; /* Both count from 1, the column in bytes. Both are 0 if there is no place. */
  unsigned column;
} wavekiln_diagnostic;

/* All that it points to lasts until wavekiln_free(). */
typedef struct wavekiln_result {
  wavekiln_status status;
  const char* output; /* A zero byte follows. */
  size_t output_size;
  const wavekiln_diagnostic* diagnostics; /* An error, then its notes. */
  size_t diagnostic_count;
  const char* message; /* The diagnostics as the program prints them; empty on success. */
} wavekiln_result;

/* `name` stands for the text in messages, and may be null. The text need not end in a zero byte.
 * Gives null only when there is no memory even for a result. */
WAVEKILN_API const wavekiln_result* wavekiln_compile(const char* name, const char* text,
                                                     size_t size, const wavekiln_options* options);

WAVEKILN_API void wavekiln_free(const wavekiln_result* result); /* Null does nothing. */

WAVEKILN_API const char* wavekiln_version(void);

#ifdef __cplusplus
}
#endif

#endif /* WAVEKILN_H_ */
