from .store import Workspace as Workspace
