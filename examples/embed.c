/* Prints the assembly for some LLVM IR, through the C API: embed TARGET TEXT
 *
 *   gcc examples/embed.c -Iinclude -Lbuild/lib -Wl,-rpath,build/lib -lwavekiln -o embed
 *   ./embed gfx1100 "$(cat examples/matmul.ll)" */
#include <stdio.h>
#include <string.h>
#include <wavekiln.h>

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: embed TARGET TEXT (Wavekiln %s)\n", wavekiln_version());
    return 2;
  }
  const wavekiln_options options = {.target = argv[1], .output = WAVEKILN_ASSEMBLY};
  const wavekiln_result* result = wavekiln_compile("kernel", argv[2], strlen(argv[2]), &options);
  if (result == NULL) return 1;

  fwrite(result->output, 1, result->output_size, stdout);
  for (size_t i = 0; i < result->diagnostic_count; ++i) {
    const wavekiln_diagnostic* item = &result->diagnostics[i];
    fprintf(stderr, "line %u, column %u: %s\n", item->line, item->column, item->text);
  }
  const int status = result->status;
  wavekiln_free(result);
  return status;
}
