"""Changes IR by what its names mean. Every fix, rename and refactoring is made of these."""
