"""Seeded C programs that pass tagged numbers about, and print each that comes to a sink."""

import random

ENDS = 24
_TYPES = """
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
typedef struct O O;
typedef long (*F)(O *, O *, long);
struct O { long a, b; O *p; F f; long row[2]; };
typedef struct { long a, b; } Pair;
int coin(void);
"""
HEADER = _TYPES + "".join(f"long source{n}(void); void sink{n}(long);\n" for n in range(ENDS))
_HELPERS = """
static int fuel_N = 60;
static long plain_N(O *x, O *y, long v) { return v; }
static O home_N = {0, 0, &home_N, plain_N}, *current_N = &home_N;
static long kept_N;
static void fill_N(O *o) { o->a = o->b = o->row[0] = o->row[1] = 0; o->p = o; o->f = plain_N; }
static O *make_N(void) { O *o = malloc(sizeof *o); fill_N(o); return o; }
static O *same_N(O *o) { return o; }
static void set_N(long *to, long v) { *to = v; }
static void twice_N(long *to, long v, long w) { *to = v; if (coin()) *to = w; }
static long take_N(long *from) { long v = *from; *from = 0; return v; }
static long second_N(Pair pair) { return pair.b; }
static long copied_N(O o) { o.a = o.b; return o.a; }
static O *last_N(O *o) { for (int i = 0; i < 9 && coin() + coin(); i++) o = o->p; return o; }
static O *nth_N(int n, ...) {
  va_list list; O *o; va_start(list, n);
  do o = va_arg(list, O *); while (n--);
  va_end(list); return o;
}
static void bytes_N(void *to, void *from) {
  for (int i = 0; i < sizeof(O); i++) ((char *)to)[i] = ((char *)from)[i];
}
static int compare_N(const void *x, const void *y) { kept_N = *(long *)x; return 1; }
static long f0_N(O *, O *, long), f1_N(O *, O *, long), f2_N(O *, O *, long);
static const F table_N[] = {f1_N, f2_N};
"""
_GRAMMAR = {
    "object": "x|x|x|y|y|y|@object->p|same_N(@object)|(coin() ? x : y)",
    "rare": "make_N()|current_N|last_N(@object)|nth_N(coin(), x, y)|(O *)memchr(x, *(char *)x, 1)",
    "field": "a|a|b|row[0]|row[coin()]",
    "place": "@object->@field|@object->@field|@object->@field|s.a|s.a|s.b|v|kept_N",
    "function": "f0_N|f1_N|f2_N|@object->f|g|g|table_N[coin()]",
    "value": "@source|@source|@source|@place|@place|@place|take_N(&@place)|second_N(s)|@call",
    "call": "@function(@object, @object, @value)|@function(x, y, v)|copied_N(*@object)",
    "statement": "@sink(@place);|@sink(@place);|@sink(@place);|@sink(@value);|@place = @value;|"
    "@place = @source;|@place = @source;|set_N(&@place, @value);|@link|@link|@control|@control|"
    "twice_N(&@place, @value, @value);|v = @call;|@bulk",
    "link": "@object->p = @object;|x = @object;|y = @rare;|@object->p = @rare;|current_N = @object;|"
    "@object->f = @function;|g = @function;",
    "control": "if (coin()) { @statement } else { @statement }|if (coin()) { @statement }|"
    "for (int i = 0; i < 3; i++) { @statement @statement @statement }",
    "bulk": "*@object = *@object;|memmove(&s, @object, sizeof s);|memset(&s, 0, sizeof s);|"
    "bytes_N(@object, @object);|qsort(@object->row, 2, sizeof(long), compare_N);|"
    "{ O *o = malloc(sizeof *o); *o = *x; y = realloc(o, 4096); }",
}
_LOCALS = "Pair s = {0, 0}; F g = plain_N;"


def program(seed):
    """Its entry point is `run_SEED`."""
    chance = random.Random(seed)
    counts = {"source": 0, "sink": 0}

    def expand(text):
        before, sign, rest = text.partition("@")
        if not sign:
            return text
        word = next(word for word in (*_GRAMMAR, *counts) if rest.startswith(word))
        if word in counts:
            counts[word] += 1
            made = f"{word}{counts[word] % ENDS}" + "()" * (word == "source")
        else:
            made = expand(chance.choice(_GRAMMAR[word].split("|")))
        return before + made + expand(rest[len(word) :])

    text = _HELPERS
    for n in range(3):
        body = expand("@statement\n" * chance.randrange(1, 4) + "return @place;")
        text += f"static long f{n}_N(O *x, O *y, long v) {{\n"
        text += f"if (fuel_N-- < 0) return 0;\n{_LOCALS}\n{body}\n}}\n"
    body = expand("@statement\n" * 12 + "@sink(x->a); @sink(y->b); @sink(s.a);")
    start = "O one, two, *x = &one, *y = &two; long v = 0; fill_N(x); fill_N(y);"
    start += "current_N = &home_N; home_N.p = &home_N;"  # An earlier run's stack is gone.
    text += f"void run_N(void) {{\n{start} {_LOCALS}\n{body}\n}}\n"
    return text.replace("_N", f"_{seed}")


def runtime(seeds):
    """Prints the seed, the source and the sink of each flow."""
    text = "#include <stdio.h>\n#include <stdlib.h>\nstatic int seed;\n"
    text += "int coin(void) { return rand() >> 8 & 1; }\n"
    for n in range(ENDS):
        text += f"long source{n}(void) {{ return {n + 1}; }}\n"
        text += f'void sink{n}(long v) {{ if (v) printf("%d %ld {n}\\n", seed, v - 1); }}\n'
    text += "".join(f"void run_{seed}(void);\n" for seed in seeds)
    runs = "".join(f"seed = {seed}; run_{seed}();\n" for seed in seeds)
    return f"{text}int main(void) {{ for (int i = 0; i < 8; i++) {{\n{runs}}} }}\n"
