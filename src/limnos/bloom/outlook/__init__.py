"""This week's forecast: alerts, gaps, advice and reasons."""

from limnos.bloom.outlook._advice import Advice
from limnos.bloom.outlook._forecast import forecast
from limnos.bloom.outlook._gaps import gap_messages
from limnos.bloom.outlook._result import Forecast
from limnos.bloom.outlook._status import AlertStatus
from limnos.bloom.outlook._what_if import ASSOCIATION
from limnos.bloom.outlook.doubts import Sign

__all__ = ["ASSOCIATION", "Advice", "AlertStatus", "Forecast", "Sign", "forecast", "gap_messages"]
