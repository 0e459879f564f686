/* Compiles a kernel for gfx1100 and runs it on the simulator, through the C API.
 *
 *   gcc examples/saxpy.c $(pkg-config --cflags --libs wavekiln) -o saxpy && ./saxpy */
#include <stdio.h>
#include <stdlib.h>
#include <wavekiln.h>

static const char kSaxpy[] =
    "define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {\n"
    "  %i = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %from = getelementptr float, ptr addrspace(1) %x, i32 %i\n"
    "  %to = getelementptr float, ptr addrspace(1) %y, i32 %i\n"
    "  %xi = load float, ptr addrspace(1) %from\n"
    "  %yi = load float, ptr addrspace(1) %to\n"
    "  %sum = call float @llvm.fma.f32(float %a, float %xi, float %yi)\n"
    "  store float %sum, ptr addrspace(1) %to\n"
    "  ret void\n"
    "}\n";

static const wavekiln_result* checked(const wavekiln_result* result) {
  if (result != NULL && result->status == WAVEKILN_OK) return result;
  fputs(result != NULL ? result->message : "out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

int main(void) {
  const wavekiln_options options = {.target = "gfx1100"};
  const wavekiln_result* code =
      checked(wavekiln_compile("saxpy.ll", kSaxpy, sizeof kSaxpy - 1, &options));

  const wavekiln_input input = {"saxpy.hsaco", code->output, code->output_size};
  wavekiln_module* module = NULL;
  wavekiln_free(checked(wavekiln_load(&input, 1, NULL, "sim", &module)));
  wavekiln_free(code);

  float a = 2;
  float x[] = {1, 2, 3, 4};
  float y[] = {10, 20, 30, 40};
  const wavekiln_argument arguments[] = {{WAVEKILN_VALUE, &a, sizeof a},
                                         {WAVEKILN_BUFFER, x, sizeof x},
                                         {WAVEKILN_BUFFER, y, sizeof y}};
  const wavekiln_dispatch dispatch = {
      .kernel = "saxpy", .grid = {4}, .arguments = arguments, .argument_count = 3};
  wavekiln_free(checked(wavekiln_launch(module, &dispatch)));
  wavekiln_unload(module);

  printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
  return EXIT_SUCCESS;
}
