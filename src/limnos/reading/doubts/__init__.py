"""What a reading lost or may have misread. It is decided here once, and each job only weighs it."""

from limnos.reading.doubts._files import loss_of
from limnos.reading.doubts._gathering import doubts_of
from limnos.reading.doubts._schema import Loss, loss_in

__all__ = ["Loss", "doubts_of", "loss_in", "loss_of"]
