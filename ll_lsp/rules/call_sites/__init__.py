"""What LLVM demands of functions and calls because of how they pass their arguments."""
