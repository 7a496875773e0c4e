"""What LLVM accepts, but which is undefined, wasteful or dead when it runs."""
