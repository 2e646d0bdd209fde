"""A client for physd, the deterministic physics daemon. It needs only the standard library."""
from physd.client import Client, Disconnected, Error, Json, Refused, Stream, Timeout

__all__ = ["Client", "Disconnected", "Error", "Json", "Refused", "Stream", "Timeout"]
