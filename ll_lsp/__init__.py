"""A language server and checker for LLVM IR.

The Python API is `__all__`. Every other module is internal and may change in any release.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
