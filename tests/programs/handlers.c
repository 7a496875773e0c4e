// Structured exception handling, for Windows targets.
void use(int *);

int guarded(void) {
  int count = 1;
  __try {
    use(&count);
  } __finally {
    ++count;
  }
  return count;
}
