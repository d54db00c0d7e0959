"""Understand free-hand sketches: what they are, what parts they have, and what geometry the hand meant."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
