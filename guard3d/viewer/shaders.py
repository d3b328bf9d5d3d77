"""The demo's shaders. They are GLSL 1.20, which is all that macOS offers the context that Ursina opens."""

from functools import cache

from panda3d.core import Shader

SUN = (-0.48, 0.8, 0.36)  # toward it

_VERTEX = """
#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 cutaway;
uniform float night;
attribute vec4 p3d_Vertex;
attribute vec4 p3d_Color;
varying vec3 cut;

void place(vec3 point) {
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(point, 1.0);
    cut = (cutaway * vec4(point, 1.0)).xyz;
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
varying vec3 cut;

// The hole that keeps the player in view: inside the unit circle, and above the player's head.
void cut_away() {
    if (cut.z > 0.0 && dot(cut.xy, cut.xy) < 1.0) discard;
}
"""

_COLOURED = """
varying vec4 colour;
void main() {
    cut_away();
    gl_FragColor = colour;
}
"""

_LEVEL = (
    """
attribute vec3 surface_normal;
attribute vec2 light_texel;
attribute vec4 masonry;
uniform mat4 p3d_ModelViewMatrixInverse;
varying vec3 unlit, lit;
varying vec2 texel;
varying vec4 stones;
void main() {
    // In the cutaway, the back of one block lies on the front of the next. Let the front win.
    vec3 away = normalize(p3d_Vertex.xyz - p3d_ModelViewMatrixInverse[3].xyz);
    place(p3d_Vertex.xyz + 0.02 * away * step(0.0, dot(away, surface_normal)));
    unlit = p3d_Color.rgb * lighting(surface_normal, 0.0);
    lit = p3d_Color.rgb * lighting(surface_normal, 1.0);
    texel = light_texel;
    stones = masonry;
}
""",
    """
uniform sampler2D lightmap;
varying vec3 unlit, lit;
varying vec2 texel;
varying vec4 stones;  // the place in stones, how far each course is set over, and how much stones differ
void main() {
    vec3 colour = mix(unlit, lit, texture2D(lightmap, texel).r);
    cut_away();
    float course = floor(stones.y);
    float stone = floor(stones.x + course * stones.z);
    float chance = fract((stone * 0.618 + 0.3) * (course * 0.371 + 0.7) + stone * 0.21 + course * 0.43);
    colour *= 1.0 + stones.w * (chance - 0.5);
    gl_FragColor = vec4(gl_FrontFacing ? colour : 0.45 * unlit, 1.0);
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
attribute vec3 surface_normal;
attribute vec3 centre, size;
attribute vec4 paint;
attribute float yaw, light;  // light below 0: it glows
varying vec4 colour;
void main() {
    vec3 point = p3d_Vertex.xyz * size, normal = surface_normal;
    point.zx = turned(point.zx, yaw);
    normal.zx = turned(normal.zx, yaw);
    place(centre + point);
    vec3 glow = vec3(0.92 + 0.2 * normal.y - 0.2 * normal.x);
    colour = p3d_Color * paint * vec4(light < 0.0 ? glow : lighting(normal, light), 1.0);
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
attribute float dye;
attribute vec3 feet, trunk;  // trunk: lean, how far the hips sink, heading
attribute vec4 swing, bend, paint;
attribute float light;
varying vec4 colour;
void main() {
    vec3 point = p3d_Vertex.xyz, normal = surface_normal;
    vec3 angles = vec3(dot(limb, bend), dot(limb, swing), trunk.x) * sign(pivots);
    for (int joint = 0; joint < 3; joint++) {
        vec2 pivot = vec2(pivots[joint], 0.0);
        point.yz = pivot + turned(point.yz - pivot, angles[joint]);
    }
    normal.yz = turned(normal.yz, angles.x + angles.y + angles.z);
    float is_body = step(1.0, p3d_Color.a);  // the rest is its shadow, which stays on the floor
    point.y -= trunk.y * is_body;
    point.zx = turned(point.zx, trunk.z);
    normal.zx = turned(normal.zx, trunk.z);
    place(feet + point);
    vec3 cloth = mix(p3d_Color.rgb, paint.rgb, dye) * lighting(normal, 0.35 + 0.65 * light) * 1.05;
    colour = mix(vec4(cloth, p3d_Color.a * paint.a), vec4(paint.rgb, 0.4 * is_body * paint.a), silhouette);
}
""",
    _COLOURED,
)

_CONES = (
    """
attribute vec2 p3d_MultiTexCoord0;
varying vec4 colour;
varying vec2 texel;
void main() {
    place(p3d_Vertex.xyz);
    colour = p3d_Color * vec4(1.0, 1.0, 1.0, 1.0 - 0.25 * night);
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
        ("plain", _PLAIN),
        ("prop", _PROP),
        ("figure", _FIGURE),
        ("cones", _CONES),
    ]
}


@cache
def shader(name: str) -> Shader:
    return Shader.make(Shader.SL_GLSL, *SOURCES[name])
