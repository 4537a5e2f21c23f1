from precast.exporter.relay import to_relay

__all__ = ["to_relay"]
