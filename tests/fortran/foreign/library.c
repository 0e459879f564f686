/* The C half of calls_c.f90. */
enum { kCount = 64 };

extern int table[kCount];
void fill(int* array, int value);

static int* remembered;

int sum_at(const int* array) {
  int sum = 0;
  for (int i = 0; i < kCount; ++i) sum += array[i];
  return sum;
}

int sum_of_table(void) { return sum_at(table); }

void remember(int* array) { remembered = array; }

void double_remembered(void) {
  for (int i = 0; i < kCount; ++i) remembered[i] *= 2;
}

int sum_after_callback(void) {
  int own[kCount];
  fill(own, 9);
  return sum_at(own);
}
