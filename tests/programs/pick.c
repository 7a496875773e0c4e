// Short enough for one screen of an editor.
int step(int);

int pick(int n) { return 3 * (n > 0 ? step(n) + 1 : step(step(-n))); }
