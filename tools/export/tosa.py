from precast.exporter.tosa import to_tosa

__all__ = ["to_tosa"]
