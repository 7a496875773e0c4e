struct pair { long a; int b; };
extern void trace(long *);
long counter;
static const char *names[] = {"a","b"};
__attribute__((noinline)) static void step(long *p) { trace(p); *p += 1; counter++; }
void kernel(long *p, int n) { step(p); for (int i = 1; i < n; i++) p[i] += p[0]; }
long total(struct pair *p, int n) { long s = 0; for (int i = 0; i < n; i++) s += p[i].a + names[i&1][0]; return s; }
