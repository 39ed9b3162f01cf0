"""Causal Explorer's public interface. Each name loads on first use, which keeps the import instant.

`__init__.pyi` lists the names, for type checkers and for the loader alike.
"""

import lazy_loader

from causal_core.jobs.compute import provide_kernel_cache

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

provide_kernel_cache()
