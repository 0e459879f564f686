#version 450
// An insertion sort in private memory, then a binary search.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

uint items[12];
int find(uint key) {
  for (int low = 0, high = 11; low <= high;) {
    int middle = (low + high) / 2;
    if (items[middle] == key) return middle;
    if (items[middle] < key) low = middle + 1; else high = middle - 1;
  }
  return -1;
}
void main() {
  for (int i = 0; i < 12; ++i) {
    int j = i;
    for (; j > 0 && items[j - 1] > u[12 * ID + i]; --j) items[j] = items[j - 1];
    items[j] = u[12 * ID + i];
  }
  ru[2 * ID] = items[5];
  ru[2 * ID + 1] = find(u[12 * ID + ID % 14]);
}
