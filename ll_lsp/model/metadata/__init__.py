"""Metadata as LLVM's parser reads it, with references followed."""
