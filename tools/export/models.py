from precast.exporter.models import ImageModel, Model, TextModel, load_model

__all__ = ["ImageModel", "Model", "TextModel", "load_model"]
