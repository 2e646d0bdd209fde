// Draws a scene with WebGL 2: one instanced call for each shape, in each pass.
import { LINE, SHADOW, SURFACE } from './shaders.js';
import { along, cross, looking, minus, unit } from './space.js';

/** @typedef {import('./scene.js').Scene} Scene */
/** @typedef {import('./orbit.js').Orbit} Orbit */
/** @typedef {{vertices: WebGLBuffer, indices: WebGLBuffer, count: number, twoSided: boolean}} Mesh */
/** @typedef {Map<string, number[]>} Batches instances, by the id of their shape */

const SHADOW_TEXELS = 2048;
const FIRST_INSTANCE_ATTRIBUTE = 2;

export class Painter {
  /** @type {Map<string, Mesh>} */
  meshes = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext('webgl2');
    if (!gl) {
      throw new Error('This browser has no WebGL 2, so nothing is drawn. The tool scene_capture needs none.');
    }
    this.canvas = canvas;
    this.gl = gl;
    this.shadow = link(gl, SHADOW);
    this.surface = link(gl, SURFACE);
    this.line = link(gl, LINE);
    this.instances = gl.createBuffer();
    this.shadowMap = createShadowMap(gl);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * @param {Scene} scene
   * @param {Orbit} orbit
   * @param {string} [chosen] a body's name
   */
  paint(scene, orbit, chosen) {
    const { gl, canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    this.upload(scene);
    const { solids, veils } = gather(scene, orbit.eye, chosen);

    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowMap);
    gl.viewport(0, 0, SHADOW_TEXELS, SHADOW_TEXELS);
    gl.depthMask(true);
    gl.depthFunc(gl.LESS);
    gl.disable(gl.BLEND);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.use(this.shadow, orbit);
    this.drawBatches(solids, true);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.use(this.surface, orbit);
    this.drawBatches(solids, true);
    gl.depthMask(false);
    gl.enable(gl.BLEND);
    this.drawBatches(veils, false);
    this.drawLines(scene, orbit);
  }

  /** @param {Scene} scene */
  upload({ shapes }) {
    const { gl } = this;
    for (const [id, mesh] of this.meshes) {
      if (!shapes.has(id)) {
        gl.deleteBuffer(mesh.vertices);
        gl.deleteBuffer(mesh.indices);
        this.meshes.delete(id);
      }
    }
    for (const { id, vertices, normals, triangles, two_sided: twoSided } of shapes.values()) {
      if (!this.meshes.has(id)) {
        const mesh = {
          vertices: gl.createBuffer(),
          indices: gl.createBuffer(),
          count: 3 * triangles.length,
          twoSided,
        };
        const interleaved = new Float32Array(vertices.flatMap((vertex, i) => [...vertex, ...normals[i]]));
        gl.bindBuffer(gl.ARRAY_BUFFER, mesh.vertices);
        gl.bufferData(gl.ARRAY_BUFFER, interleaved, gl.STATIC_DRAW);
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, mesh.indices);
        gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(triangles.flat()), gl.STATIC_DRAW);
        this.meshes.set(id, mesh);
      }
    }
  }

  /**
   * @param {WebGLProgram} program
   * @param {Orbit} orbit
   */
  use(program, { axes, eye, target, distance, slope }) {
    const { gl, canvas } = this;
    /** @param {string} name */
    const uniform = (name) => gl.getUniformLocation(program, name);
    const sun = unit(along(along([0, -1, 0], axes[0], 0.7), cross(axes[0], [0, 1, 0]), -0.35));
    const spacing = 10 ** Math.floor(Math.log10((2 * slope * distance) / 3.5));
    gl.useProgram(program);
    gl.uniformMatrix3fv(uniform('axes'), false, axes.flat());
    gl.uniform2f(uniform('zoom'), canvas.height / canvas.width / slope, 1 / slope);
    gl.uniform1f(uniform('range'), distance);
    gl.uniformMatrix3fv(uniform('sunAxes'), false, looking(sun).flat());
    gl.uniform4fv(uniform('sunBox'), [...minus(target, eye), distance]);
    gl.uniform3f(uniform('grid'), eye[0] % (10 * spacing), eye[2] % (10 * spacing), spacing);
    gl.uniform2f(uniform('halfSize'), canvas.width / 2, canvas.height / 2);
  }

  /**
   * @param {number[]} numbers
   * @param {number} vectors of four numbers, in each instance
   * @returns how many instances there are
   */
  setInstances(numbers, vectors) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instances);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(numbers), gl.STREAM_DRAW);
    for (let i = 0; i < vectors; i++) {
      gl.enableVertexAttribArray(FIRST_INSTANCE_ATTRIBUTE + i);
      gl.vertexAttribPointer(FIRST_INSTANCE_ATTRIBUTE + i, 4, gl.FLOAT, false, 16 * vectors, 16 * i);
      gl.vertexAttribDivisor(FIRST_INSTANCE_ATTRIBUTE + i, 1);
    }
    return numbers.length / (4 * vectors);
  }

  /**
   * @param {Batches} batches
   * @param {boolean} opaque
   */
  drawBatches(batches, opaque) {
    const { gl } = this;
    for (const [id, numbers] of batches) {
      const mesh = this.meshes.get(id);
      if (mesh) {
        gl[opaque && !mesh.twoSided ? 'enable' : 'disable'](gl.CULL_FACE);
        gl.bindBuffer(gl.ARRAY_BUFFER, mesh.vertices);
        for (const attribute of [0, 1]) {
          gl.enableVertexAttribArray(attribute);
          gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, 12 * attribute);
        }
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, mesh.indices);
        gl.drawElementsInstanced(gl.TRIANGLES, mesh.count, gl.UNSIGNED_INT, 0, this.setInstances(numbers, 4));
      }
    }
  }

  /**
   * @param {Scene} scene
   * @param {Orbit} orbit
   */
  drawLines({ lines }, orbit) {
    const { gl } = this;
    const { eye } = orbit;
    const numbers = lines.flatMap(({ from, to, width, through, color }) => [
      ...minus(from, eye),
      width * devicePixelRatio,
      ...minus(to, eye),
      through,
      ...color,
    ]);
    this.use(this.line, orbit);
    gl.disable(gl.CULL_FACE);
    [0, 1, FIRST_INSTANCE_ATTRIBUTE + 3].forEach((attribute) => gl.disableVertexAttribArray(attribute));
    const count = this.setInstances(numbers, 3);
    for (const hidden of [1, 0]) {
      gl.depthFunc(hidden ? gl.GREATER : gl.LEQUAL);
      gl.uniform1i(gl.getUniformLocation(this.line, 'hidden'), hidden);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count);
    }
  }
}

/**
 * @param {Scene} scene
 * @param {import('./space.js').Vector} eye
 * @param {string} [chosen]
 */
function gather(scene, eye, chosen) {
  /** @type {{solids: Batches, veils: Batches}} */
  const batches = { solids: new Map(), veils: new Map() };
  for (const { name, piece, pose } of scene.pieces()) {
    const batch = piece.color[3] < 1 ? batches.veils : batches.solids;
    const numbers = batch.get(piece.shape) ?? [];
    numbers.push(...minus(pose.position, eye), Number(piece.role === 'static'), ...pose.rotation);
    numbers.push(...piece.scale, Number(name === chosen), ...piece.color);
    batch.set(piece.shape, numbers);
  }
  return batches;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string[]} sources of the vertex shader and the fragment shader
 */
function link(gl, sources) {
  const program = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, i) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, sources[i]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const logs = [gl.getProgramInfoLog(program), ...shaders.map((shader) => gl.getShaderInfoLog(shader))];
    throw new Error(`A shader did not build: ${logs.join(' ')}`);
  }
  return program;
}

/**
 * Its texture stays bound.
 * @param {WebGL2RenderingContext} gl
 */
function createShadowMap(gl) {
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_TEXELS, SHADOW_TEXELS);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  return framebuffer;
}
