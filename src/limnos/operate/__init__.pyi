from ._round import Round as Round
from ._round import last_round as last_round
from ._round import run as run
from .store import Workspace as Workspace
