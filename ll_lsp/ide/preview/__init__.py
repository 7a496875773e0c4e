"""What the user's LLVM is given for a preview, and how its answers are read."""
