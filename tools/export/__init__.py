"""precast.exporter, under the names that scripts in tools/model-env use."""

from precast import Error as ExportError
from precast import __version__ as VERSION

__all__ = ["VERSION", "ExportError"]
