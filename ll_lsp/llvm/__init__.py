"""Facts about LLVM, by release. Knows nothing of text or of any module."""
