"""The demo's shaders. They are GLSL 1.20, which is all that macOS offers the context that Ursina opens."""

from typing import Any

from panda3d.core import DepthTestAttrib, NodePath, RenderAttrib, Shader

from guard3d import Guard3DError

SUN = (-0.48, 0.8, 0.36)  # toward it

_VERTEX = """
#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform float cut_height;
uniform float night;
attribute vec4 p3d_Vertex;
attribute vec4 p3d_Color;
varying float over_cut;

void place(vec3 point) {
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
    over_cut = point.y - cut_height;
}

// What a surface is multiplied by. By day `light` is the sun's; by night it is the light that guards use.
vec3 lighting(vec3 normal, float light) {
    float sunward = dot(normal, vec3{SUN});
    vec3 sky = vec3(0.62, 0.67, 0.8) * (0.86 + 0.14 * normal.y + 0.08 * sunward);
    vec3 by_day = sky + vec3(0.52, 0.44, 0.24) * max(sunward, 0.0) * light;
    vec3 by_night = mix(vec3(0.2, 0.25, 0.42), vec3(1.3, 1.14, 0.84), light) * (0.86 + 0.16 * sunward);
    return mix(by_day, by_night, night);
}

vec2 turned(vec2 point, float angle) {
    return cos(angle) * point + sin(angle) * vec2(-point.y, point.x);
}
""".replace("{SUN}", str(SUN))

_FRAGMENT = """
#version 120
varying float over_cut;

void cut_away() {
    if (over_cut > 0.0) discard;
}
"""

_COLOURED = """
varying vec4 colour;
void main() {
    cut_away();
    gl_FragColor = colour;
}
"""

_UNCUT = """
varying vec4 colour;
void main() {
    gl_FragColor = colour;
}
"""

_SURFACE = """
attribute vec3 surface_normal;
attribute vec2 light_texel;
attribute vec4 pattern;
uniform mat4 p3d_ModelViewMatrixInverse;
varying vec3 unlit, lit;
varying vec2 texel;
varying vec4 stones;
void main() {
    // Where the level is cut open, the back of one block lies on the front of the next. Let the front win.
    vec3 away = normalize(p3d_Vertex.xyz - p3d_ModelViewMatrixInverse[3].xyz);
    float is_back = step(0.0, dot(away, surface_normal));
    place(p3d_Vertex.xyz + 0.02 * away * is_back);
    vec3 normal = surface_normal * (1.0 - 2.0 * is_back);
    vec3 colour = p3d_Color.rgb * mix(1.0, p3d_Color.a, is_back);  // its alpha is the shade of its back
    unlit = colour * lighting(normal, 0.0);
    lit = colour * lighting(normal, 1.0 - is_back);
    texel = light_texel;
    stones = pattern;
}
"""

_LIT = """
uniform sampler2D lightmap;
varying vec3 unlit, lit;
varying vec2 texel;
varying vec4 stones;  // the place in stones, how far each course is set over, and how much stones differ
"""

_LEVEL = (
    _SURFACE,
    _LIT
    + """
void main() {
    vec3 colour = mix(unlit, lit, texture2D(lightmap, texel).r);
    cut_away();
    float course = floor(stones.y);
    float stone = floor(stones.x + course * stones.z);
    float chance = fract((stone * 0.618 + 0.3) * (course * 0.371 + 0.7) + stone * 0.21 + course * 0.43);
    gl_FragColor = vec4(colour * (1.0 + stones.w * (chance - 0.5)), 1.0);
}
""",
)

_TEXTURED = (
    _SURFACE,
    _LIT
    + """
uniform sampler2D picture;
void main() {
    vec4 paint = texture2D(picture, stones.xy);  // and then its alpha cutoff
    gl_FragColor = vec4(paint.rgb * mix(unlit, lit, texture2D(lightmap, texel).r), 1.0);
    cut_away();
    if (paint.a < stones.z) discard;
}
""",
)

# The top of a solid that the cut goes through, brought down to the cut.
_CAP = (
    """
attribute float solid_from;
varying vec4 colour;
void main() {
    float lift = dot(p3d_Color.rgb, vec3(0.05, 0.03, 0.02));  // or the colours of overlapping solids flicker
    place(vec3(p3d_Vertex.xz * step(solid_from, cut_height), cut_height + lift).xzy);
    over_cut = cut_height - p3d_Vertex.y;
    colour = vec4(p3d_Color.rgb * lighting(vec3(0.0, 1.0, 0.0), 0.4), 1.0);
}
""",
    _COLOURED,
)

# Hatching on the floor, within a box: its middle and turn, and half its size.
_HATCH = (
    """
uniform vec4 box_middle;
varying vec3 in_box;
varying vec4 colour;
void main() {
    place(p3d_Vertex.xyz);
    in_box = p3d_Vertex.xyz - box_middle.xyz;
    in_box.zx = turned(in_box.zx, -box_middle.w);
    colour = p3d_Color * vec4(vec3(1.0 - 0.25 * night), 1.0);
}
""",
    """
uniform vec4 box_half;  // and how strong the hatching is away from its edge
varying vec3 in_box;
varying vec4 colour;
void main() {
    vec3 room = box_half.xyz - abs(in_box);
    float edge = min(room.x, room.z), stripe = step(0.6, fract((in_box.x + in_box.z) * 1.2));
    cut_away();
    if (min(edge, room.y) < 0.0) discard;
    gl_FragColor = vec4(colour.rgb, colour.a * mix(0.3, 1.0, stripe) * (edge < 0.3 ? 1.0 : box_half.w));
}
""",
)

_PLAIN = (
    """
varying vec4 colour;
void main() {
    place(p3d_Vertex.xyz);
    colour = p3d_Color;
}
""",
    _COLOURED,
)

_PROP = (
    """
uniform float opacity;
attribute vec3 surface_normal;
attribute vec3 centre, size;
attribute vec2 turn;  // yaw and pitch
attribute vec4 paint;
attribute vec2 light;  // below 0, it glows; then how far over the cut it may reach
varying vec4 colour;
void main() {
    vec3 point = p3d_Vertex.xyz * size, normal = surface_normal;
    point.zy = turned(point.zy, turn.y);
    normal.zy = turned(normal.zy, turn.y);
    point.zx = turned(point.zx, turn.x);
    normal.zx = turned(normal.zx, turn.x);
    place(centre + point);
    over_cut -= light.y;
    vec3 glow = vec3(0.92 + 0.2 * normal.y - 0.2 * normal.x);
    colour = p3d_Color * paint * vec4(light.x < 0.0 ? glow : lighting(normal, light.x), opacity);
}
""",
    _COLOURED,
)

_FIGURE = (
    """
uniform float silhouette;
attribute vec3 surface_normal;
attribute vec4 limb;  // 1 in the place of its limb: left leg, right leg, left arm, right arm
attribute vec3 pivots;  // the heights of its knee or elbow, hip or shoulder, and waist; 0 for none
attribute vec3 part;  // whether it takes the state's colour, whether the team's, and the height of its neck
attribute vec4 feet;  // and the opacity of its silhouette
attribute vec4 trunk;  // lean, how far the hips sink, heading, how far it has fallen back
attribute vec4 head;  // yaw and pitch; then the body's width and height, as shares of the usual
attribute vec4 swing, bend, paint;
attribute vec4 cloth;  // and the light on it
varying vec4 colour;
void main() {
    vec3 point = p3d_Vertex.xyz, normal = surface_normal;
    vec2 neck = vec2(part.z, 0.0), nod = head.xy * sign(part.z);
    point.yz = neck + turned(point.yz - neck, nod.y);
    normal.yz = turned(normal.yz, nod.y);
    point.zx = turned(point.zx, nod.x);
    normal.zx = turned(normal.zx, nod.x);
    vec3 angles = vec3(dot(limb, bend), dot(limb, swing), trunk.x) * sign(pivots);
    for (int joint = 0; joint < 3; joint++) {
        vec2 pivot = vec2(pivots[joint], 0.0);
        point.yz = pivot + turned(point.yz - pivot, angles[joint]);
    }
    float is_body = step(1.0, p3d_Color.a);  // the rest is its shadow, which stays on the floor
    float fall = trunk.w * is_body;
    point.y -= trunk.y * is_body;
    point *= head.zwz;
    point.yz = turned(point.yz, -fall) + sin(fall) * vec2(0.2 * head.z, 0.9 * head.w);
    normal.yz = turned(normal.yz, angles.x + angles.y + angles.z - fall);
    point.zx = turned(point.zx, trunk.z);
    normal.zx = turned(normal.zx, trunk.z);
    place(feet.xyz + point);
    vec3 dyed = mix(p3d_Color.rgb, paint.rgb, part.x) * mix(vec3(1.0), cloth.rgb, part.y);
    vec4 plain = vec4(dyed * lighting(normal, 0.35 + 0.65 * cloth.a) * 1.05, p3d_Color.a * paint.a);
    colour = mix(plain, vec4(paint.rgb * (0.85 + 0.15 * normal.y), feet.w * is_body), silhouette);
}
""",
    _UNCUT,
)

_CONES = (
    """
uniform float opacity, lowest;
attribute vec2 p3d_MultiTexCoord0;
varying vec4 colour;
varying vec2 texel;
void main() {
    place(p3d_Vertex.xyz);
    colour = p3d_Color * vec4(1.0, 1.0, 1.0, (1.0 - 0.25 * night) * opacity * step(lowest, p3d_Vertex.y));
    texel = p3d_MultiTexCoord0;
}
""",
    """
uniform sampler2D p3d_Texture0;
varying vec4 colour;
varying vec2 texel;
void main() {
    gl_FragColor = colour * texture2D(p3d_Texture0, texel);
    cut_away();
}
""",
)

SOURCES = {
    name: (_VERTEX.lstrip() + vertex, _FRAGMENT.lstrip() + fragment)
    for name, (vertex, fragment) in [
        ("level", _LEVEL),
        ("textured", _TEXTURED),
        ("cap", _CAP),
        ("hatch", _HATCH),
        ("plain", _PLAIN),
        ("prop", _PROP),
        ("figure", _FIGURE),
        ("cones", _CONES),
    ]
}


_MADE: dict[str, Shader] = {}

# The order of drawing, in Panda3D's "background" bin. What shows through is drawn over what hides it.
FLOORS, DECALS, CONE_STENCIL, WALLS, SEEN_THROUGH, FIGURES = range(6)


def shader(name: str) -> Shader:
    if name not in _MADE:
        _MADE[name] = Shader.make(Shader.SL_GLSL, *SOURCES[name])
    return _MADE[name]


def check_shaders(window: Any) -> None:
    """Call it after drawing. Panda3D itself goes on without a shader that the driver refuses."""
    if failed := [name for name, made in _MADE.items() if made.get_error_flag()]:
        gsg = window.get_gsg()
        raise Guard3DError(
            f"the graphics driver refused the demo's shaders ({', '.join(failed)}), which need GLSL 1.20: "
            f"{gsg.get_driver_renderer()}, OpenGL {gsg.get_driver_version()}"
        )


def show_through(node: NodePath, parent: NodePath) -> NodePath:
    """A second instance of a node, which is drawn only where something is in front of it."""
    behind = node.instance_under_node(parent, "seen through")
    behind.set_attrib(DepthTestAttrib.make(RenderAttrib.M_greater), 3)
    behind.set_depth_write(False, 3)
    behind.set_transparency(True, 3)
    behind.set_bin("background", SEEN_THROUGH, 3)
    return behind
