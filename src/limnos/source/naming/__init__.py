"""Naming new samples, the events among them, and what they come to."""

from limnos.source.naming._events import UNFAMILIAR
from limnos.source.naming._finding import Finding
from limnos.source.naming._identify import identify
from limnos.source.naming._result import Identification

__all__ = ["UNFAMILIAR", "Finding", "Identification", "identify"]
