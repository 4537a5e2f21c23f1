from precast.exporter.output import write_module

__all__ = ["write_module"]
