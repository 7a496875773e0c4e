/* A small stack machine. It includes no header, so it compiles for any target. */
typedef __SIZE_TYPE__ size_t;
void *malloc(size_t);
void free(void *);
int printf(const char *, ...);
int putchar(int);
int legacy();

enum op { PUSH, ADD, MUL, SWAP, JUMP_IF, CALL, HALT };
struct wide { long a, b, c, d; double weight; };
struct small { char tag; short count; };
union cell { long whole; double real; struct small packed; };
struct machine { union cell *stack; unsigned depth : 12, halted : 1; _Atomic int steps; };

static struct wide widen(struct small s, float scale) {
  struct wide w = {s.tag, s.count, 0, 0, scale};
  return w;
}
__attribute__((noinline)) static signed char narrow(struct wide w, _Bool round, unsigned short bias) {
  return (signed char)(w.a + w.b + (round ? bias : 0) + (long)w.weight);
}
static long twice(long x) { return 2 * x; }
static long negate(long x) { return -x; }
static long (*const builtins[])(long) = {twice, negate};

_Complex double rotate(_Complex double z, _Complex double by) { return z * by / (by + 1); }

long sum(int count, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, count);
  long total = 0;
  while (count--) total += __builtin_va_arg(rest, long);
  __builtin_va_end(rest);
  return total;
}

long run(struct machine *m, const unsigned char *code) {
  static const void *const next[] = {&&fetch, &&stop};
  union cell *top = m->stack;
fetch:
  m->steps++;
  switch (*code++) {
  case PUSH: (++top)->whole = *code++; break;
  case ADD: top[-1].whole += top->whole; top--; break;
  case MUL: top[-1].whole *= top->whole; top--; break;
  case SWAP: { union cell t = top[0]; top[0] = top[-1]; top[-1] = t; break; }
  case JUMP_IF: if (top--->whole) code += *code; else code++; break;
  case CALL: top->whole = builtins[*code++ & 1](top->whole); break;
  default: m->halted = 1;
  }
  goto *next[m->halted];
stop:
  return top->whole;
}

void scale(float *restrict out, const float *restrict in, int n) {
  float window[n + 1];
  for (int i = 0; i < n; i++) window[i] = in[i] * 0.5f;
  for (int i = 0; i < n; i++) out[i] = window[i] + in[i];
}

int main(int argc, char **argv) {
  struct machine m = {malloc(64 * sizeof(union cell)), 0, 0, 0};
  long result = run(&m, (const unsigned char *)argv[0]);
  struct small s = {(char)argc, (short)result};
  printf("%ld %d %f\n", sum(2, result, 1L), narrow(widen(s, 1.5f), argc > 1, 7), 2.5);
  printf("\n");
  __asm__ volatile("" : "+r"(argc) : : "memory");
  free(m.stack);
  return legacy(argc, 2.0) + putchar('x');
}
