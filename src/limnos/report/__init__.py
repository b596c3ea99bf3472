"""Result objects -> charts and HTML. Computes no statistic and no advice."""

from limnos.report._render import charts, event_png, html, notebook_html, notice, save, save_notice
from limnos.report._words import environment

__all__ = [
    "charts",
    "environment",
    "event_png",
    "html",
    "notebook_html",
    "notice",
    "save",
    "save_notice",
]
