// Each public function has one fault, which unoptimised code hides behind a stack slot.
static const int fixed = 1;
static void copy(int *restrict to, int *restrict from) { *to = *from + 1; }

int unwritten_through_pointer(void) { int x; int *p = &x; return 10 / *p; }
int unwritten_through_copy(void) { int x; int y = x; return 10 / y; }
int unwritten_element(int n) { int v[n]; v[0] = 1; return 10 / v[1]; }
int null_pointer(void) { int *p = 0; return *p; }
int zero_divisor(void) { int zero = 0; return 10 / zero; }
void past_the_end(void) { int pair[2]; int *p = pair; p[5] = 1; }
void constant_written(void) { int *p = (int *)&fixed; *p = 2; }
int *dangling(void) { int x = 1; int *p = &x; return p; }
void aliased(int *p) { copy(p, p); }
