"""Rules about IR that LLVM accepts. Each file or folder is named for its code."""
