/* Times warm calls of the C API: time_calls TARGET LEVEL THREADS RUNS OUTPUT INPUT [LIBRARY]...
 *
 * Prints the CPU seconds and the wall seconds of each run, and writes the last run's object. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <wavekiln.h>

enum { kFirstInput = 6, kMaxInputs = 8 };

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static wavekiln_input read_input(const char* path) {
  FILE* file = fopen(path, "rb");
  if (file == NULL || fseek(file, 0, SEEK_END) != 0) exit(EXIT_FAILURE);
  const size_t size = ftell(file);
  void* data = malloc(size);
  if (fseek(file, 0, SEEK_SET) != 0 || fread(data, 1, size, file) != size) exit(EXIT_FAILURE);
  fclose(file);
  return (wavekiln_input){path, data, size};
}

int main(int argc, char** argv) {
  const int count = argc - kFirstInput;
  if (count < 1 || count > kMaxInputs) return EXIT_FAILURE;
  wavekiln_input inputs[kMaxInputs];
  for (int i = 0; i < count; ++i) inputs[i] = read_input(argv[kFirstInput + i]);
  const wavekiln_options options = {.target = argv[1],
                                    .output = WAVEKILN_RELOCATABLE,
                                    .unoptimized = argv[2][0] == '0',
                                    .threads = strtoul(argv[3], NULL, 10)};
  const wavekiln_result* result = wavekiln_link(inputs, count, &options);
  for (long runs = strtol(argv[4], NULL, 10); runs > 0; --runs) {
    const double wall = seconds(CLOCK_MONOTONIC);
    const double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    wavekiln_free(result);
    result = wavekiln_link(inputs, count, &options);
    printf("%.9f %.9f\n", seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu, seconds(CLOCK_MONOTONIC) - wall);
  }
  fputs(result->message, stderr);
  FILE* output = fopen(argv[5], "wb");
  if (output == NULL) return EXIT_FAILURE;
  fwrite(result->output, 1, result->output_size, output);
  return fclose(output) != 0 || result->status != WAVEKILN_OK;
}
