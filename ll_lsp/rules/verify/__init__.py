"""Rules about IR that LLVM rejects. Each file or folder is named for its code."""
