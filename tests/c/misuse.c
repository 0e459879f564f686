/* Calls the C API wrongly and rightly 10,000 times, and checks that the heap does not grow. */
#undef NDEBUG
#include <assert.h>
#include <malloc.h>
#include <wavekiln.h>

static const char kText[] =
    "define amdgpu_kernel void @k(ptr addrspace(1) %p) { store i32 7, ptr addrspace(1) %p ret void "
    "}";

static void expect(wavekiln_status status, const wavekiln_result* result) {
  assert(result->status == status);
  assert((result->diagnostic_count == 0) == (status == WAVEKILN_OK));
  wavekiln_free(result);
}

static void launch(wavekiln_module* module, wavekiln_status status, wavekiln_argument argument,
                   uint32_t x, uint32_t z) {
  const wavekiln_dispatch dispatch = {
      .kernel = "k", .grid = {x, 0, z}, .arguments = &argument, .argument_count = 1};
  expect(status, wavekiln_launch(module, &dispatch));
}

static void launch_every_way(const wavekiln_input* input) {
  wavekiln_module* module = NULL;
  int cell = 0;
  const wavekiln_argument buffer = {WAVEKILN_BUFFER, &cell, sizeof cell};
  expect(WAVEKILN_BAD_OPTIONS, wavekiln_load(input, 1, NULL, NULL, NULL));
  expect(WAVEKILN_BAD_INPUT, wavekiln_load(input, 1, NULL, "abacus", &module));
  launch(module, WAVEKILN_BAD_OPTIONS, buffer, 1, 0);
  expect(WAVEKILN_OK, wavekiln_load(input, 1, NULL, NULL, &module));
  launch(module, WAVEKILN_BAD_OPTIONS, buffer, 0, 0);
  launch(module, WAVEKILN_BAD_OPTIONS, buffer, 1, 1);
  launch(module, WAVEKILN_BAD_OPTIONS, (wavekiln_argument){WAVEKILN_VALUE, NULL, 4}, 1, 0);
  launch(module, WAVEKILN_FAULT, (wavekiln_argument){WAVEKILN_BUFFER, NULL, 0}, 1, 0);
  launch(module, WAVEKILN_OK, buffer, 1, 0);
  assert(cell == 7);
  wavekiln_unload(module);
}

int main(void) {
  const wavekiln_options options = {.target = "gfx942"};
  const wavekiln_input input = {NULL, kText, sizeof kText - 1};
  size_t warm_bytes = 0;
  for (int round = 0; round < 10100; ++round) {
    if (round == 100) warm_bytes = mallinfo2().uordblks;
    expect(WAVEKILN_OK, wavekiln_link(&input, 1, &options));
    expect(WAVEKILN_BAD_INPUT, wavekiln_compile(NULL, kText, round % 80 + 1, &options));
    expect(WAVEKILN_BAD_OPTIONS, wavekiln_compile(NULL, NULL, 1, &options));
    expect(WAVEKILN_BAD_OPTIONS, wavekiln_link(&input, 1, NULL));
    if (round % 20 == 0) launch_every_way(&input);
  }
  /* The allocator's cache of freed blocks counts as used. A leak would take 320 kB at least. */
  assert(mallinfo2().uordblks < warm_bytes + 32000);
  return 0;
}
