"""Hierarchical classification that knows when to stop.

>>> import lbrm
>>> study = lbrm.study("foods")
>>> policy = study.choose("lbrm", alpha=1.5)
>>> study.score(policy).wtie < study.score(study.choose("std", alpha=1.5)).wtie
True

The names in ``__all__`` are the public API (docs/reference.md). Submodules are not.
"""

import lazy_loader

# __init__.pyi declares the names. Each is imported on first use: scikit-learn alone takes a second.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
