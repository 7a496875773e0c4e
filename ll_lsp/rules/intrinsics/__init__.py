"""The rules on intrinsics, other than those for debug info."""
