// GLSL for the look of scene_capture. Positions are measured from the eye, which keeps floats small.

const COMMON = `#version 300 es
precision highp float;
uniform mat3 axes;     // right, up and ahead
uniform vec2 zoom;     // one over the slopes of the view's sides
uniform float range;   // to the target
uniform mat3 sunAxes;
uniform vec4 sunBox;   // the middle of what casts shadows, and half its width

vec4 project(vec3 seen) {
  return vec4(seen.xy * zoom, seen.z - range * 0.02, seen.z);
}
vec3 fromSun(vec3 at) {
  return (at - sunBox.xyz) * sunAxes / sunBox.w * vec3(1, 1, 0.25);
}
`;

const PLACE = `${COMMON}
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 place; // w is 1 for what is static
layout(location = 3) in vec4 rotation;
layout(location = 4) in vec4 scale; // w is 1 for what is chosen
layout(location = 5) in vec4 color;

vec3 turn(vec3 v) {
  return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}
vec3 placed() {
  return place.xyz + turn(vertex * scale.xyz);
}
`;

export const SHADOW = [
  `${PLACE}
  void main() {
    gl_Position = vec4(fromSun(placed()), 1);
  }`,
  `${COMMON}
  void main() {}`,
];

export const SURFACE = [
  `${PLACE}
  out vec3 at, facing;
  flat out vec4 paint;
  flat out vec2 marks;
  void main() {
    at = placed();
    facing = normalize(turn(vertexNormal / scale.xyz));
    paint = color;
    marks = vec2(place.w, scale.w);
    gl_Position = project(at * axes);
    gl_Position.z -= color.a < 1.0 ? range * 2e-5 : 0.0;
  }`,
  `${COMMON}
  uniform highp sampler2DShadow shadows;
  uniform vec3 grid; // the eye's X and Z within a bold cell, and the spacing
  in vec3 at, facing;
  flat in vec4 paint;
  flat in vec2 marks;
  out vec4 result;

  float lines(float spacing) {
    vec2 cells = (at.xz + grid.xy) / spacing, gap = 1.0 / fwidth(cells);
    vec2 cover = clamp(1.0 - abs(cells - round(cells)) * gap, 0.0, 1.0) * clamp((gap - 3.0) / 12.0, 0.0, 1.0);
    return max(cover.x, cover.y);
  }
  float sunlight(vec3 normal) {
    float texel = 1.0 / float(textureSize(shadows, 0).x);
    vec3 seen = fromSun(at + normal * sunBox.w * texel * 5.0) * 0.5 + 0.5;
    float lit = 0.0;
    for (int i = 0; i < 4; i++) {
      lit += texture(shadows, seen + vec3(vec2(i % 2, i / 2) - 0.5, 0) * texel) / 4.0;
    }
    vec3 off = abs(seen - 0.5);
    return mix(lit, 1.0, smoothstep(0.45, 0.5, max(off.x, max(off.y, off.z))));
  }
  void main() {
    vec3 normal = normalize(gl_FrontFacing ? facing : -facing), view = normalize(at), sun = -sunAxes[2];
    float ruled = max(0.11 * lines(grid.z), 0.22 * lines(10.0 * grid.z)) * marks.x * step(0.7, normal.y);
    vec3 color = mix(mix(paint.rgb, vec3(0.8, 0.88, 1), ruled), vec3(1), marks.y * mix(0.45, 0.15, marks.x));
    float lit = sunlight(normal);
    float light = 0.25 + 0.08 * normal.y + 0.14 * abs(dot(normal, view)) + 0.78 * lit * max(dot(normal, sun), 0.0);
    color = color * sqrt(light) + 0.1 * lit * pow(max(dot(normal, normalize(sun - view)), 0.0), 64.0);
    float beyond = max(dot(at, axes[2]) / range - 1.0, 0.0) / 1.6;
    color = mix(color, vec3(0.05, 0.06, 0.1), 0.85 * beyond / (1.0 + beyond));
    result = vec4(color, 1) * (gl_FrontFacing || paint.a == 1.0 ? paint.a : paint.a / 3.0);
  }`,
];

export const LINE = [
  `${COMMON}
  layout(location = 2) in vec4 from; // w is the width
  layout(location = 3) in vec4 to;   // w is the share that shows through a surface
  layout(location = 4) in vec4 color;
  uniform vec2 halfSize; // of the view, in pixels
  uniform bool hidden;
  out vec3 offset; // in pixels along and across the line, times the third
  flat out vec2 size;
  flat out vec4 paint;
  void main() {
    float near = range * 0.011;
    vec3 a = from.xyz * axes, b = to.xyz * axes, span = b - a;
    vec4 first = project(a.z < near ? a + span * (near - a.z) / span.z : a);
    vec4 last = project(b.z < near ? b + span * (near - b.z) / span.z : b);
    vec2 run = (last.xy / last.w - first.xy / first.w) * halfSize;
    vec2 way = length(run) > 0.0 ? normalize(run) : vec2(1, 0);
    size = vec2(length(run), from.w / 2.0 + 0.5);
    vec2 corner = (vec2(gl_VertexID / 2, gl_VertexID % 2) * 2.0 - 1.0) * size.y;
    vec4 end = corner.x < 0.0 ? first : last;
    end.xy += (way * corner.x + vec2(-way.y, way.x) * corner.y) / halfSize * end.w;
    end.z -= range * 1e-4;
    offset = vec3(corner + vec2(corner.x < 0.0 ? 0.0 : size.x, 0), 1) * end.w;
    paint = vec4(color.rgb, 1) * color.a * (hidden ? to.w : 1.0);
    gl_Position = max(a.z, b.z) < near ? vec4(0, 0, 2, 1) : end;
  }`,
  `${COMMON}
  in vec3 offset;
  flat in vec2 size;
  flat in vec4 paint;
  out vec4 result;
  void main() {
    vec2 at = offset.xy / offset.z;
    result = paint * clamp(size.y - length(at - vec2(clamp(at.x, 0.0, size.x), 0)), 0.0, 1.0);
  }`,
];
