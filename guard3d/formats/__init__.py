"""Readers of model files and Tiled maps."""

from guard3d.formats.model import Camera, Light, Material, Model, Node, Surface
from guard3d.formats.model_files import read_model

__all__ = ["Camera", "Light", "Material", "Model", "Node", "Surface", "read_model"]
