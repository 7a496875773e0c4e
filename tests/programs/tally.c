// Small enough to lose each of its values and blocks in turn: a loop, a switch, an indirect call.
int step(int);

int tally(const char *text, int (*other)(int)) {
  int sum = 0;
  for (; *text; ++text) {
    switch (*text) {
    case '+': sum = step(sum); break;
    case '?': sum += other(sum); continue;
    case '.': return sum;
    }
    if (sum > 9 && text[1]) sum /= 3;
  }
  return -sum;
}
