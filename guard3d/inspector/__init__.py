"""The inspector: tune guards, and see why they do what they do. Panda3D and Dear ImGui, no Ursina."""
