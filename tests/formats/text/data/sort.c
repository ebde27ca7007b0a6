#include <stdarg.h>
#include <stdatomic.h>

typedef float four __attribute__((vector_size(16)));
struct pair { short key; union { double d; char bytes[8]; } value; unsigned flag : 3; };
static _Thread_local int calls;
atomic_long total;

void sort(struct pair *items, int count) {
  for (int i = 1; i < count; i++)
    for (int j = i; j && items[j - 1].key > items[j].key; j--) {
      struct pair held = items[j];
      items[j] = items[j - 1];
      items[j - 1] = held;
    }
  atomic_fetch_add(&total, ++calls);
}

long double sum(int count, ...) {
  va_list rest;
  long double result = 0.1L;
  va_start(rest, count);
  while (count--) result += va_arg(rest, double);
  va_end(rest);
  return result;
}

int step(const unsigned char *code, four v) {
  static void *jump[] = {&&add, &&stop};
  goto *jump[*code & 1];
add:
  v = v * 1.1f + __builtin_shufflevector(v, v, 3, 2, 1, 0);
  __asm__ volatile("" : "+r"(code) : : "memory");
  goto *jump[*++code & 1];
stop:
  switch (*code) { case 3: return "héllo\n"[code[1]]; case 9: return calls; default: return v[2]; }
}
