// Draws every shader of a folder, and compares ISF and gl-transitions files with WebGL in Chromium.
// `scripts/conformance --shaders DIR` runs it. It exits with 1 if a file does not load, or differs for no known cause.
//
// REFERENCE   a folder in which `npm install esbuild gl-transitions interactive-shader-format@2.9.0
//             playwright-core pngjs` was run. Without it, the files are only loaded and drawn.
// CHROMIUM    the browser (default: /usr/bin/chromium)
// KEEP        a folder in which to leave the pictures
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

/**
 * @typedef {object} Shader
 * @property {string} name
 * @property {string} file
 * @property {string} source
 * @property {string | undefined} vertex
 * @property {string[]} images The names of its picture inputs.
 * @property {"isf" | "transition"} [kind] Set if there is a reference to compare it with.
 * @property {boolean} [progresses]
 * @property {string} [picture] The file that Throwlight drew.
 * @property {string} [fault]
 * @property {string} [verdict]
 * @property {number} [share] Of its pixels that differ.
 */
/** @typedef {{ defaultParams?: Record<string, unknown>, paramsTypes: Record<string, string> }} Defaults */

const [program, folder] = process.argv.slice(2).map((given) => path.resolve(given));
const [WIDTH, HEIGHT, SECONDS, PROGRESS, BATCH] = [128, 72, 1.5, 0.4, 60];
// A picture matches if no more than this share of its pixels is off by more than so many levels.
const [MOST_SHARE, MOST_LEVELS] = [0.02, 8];
const work = process.env.KEEP ?? fs.mkdtempSync(path.join(os.tmpdir(), "throwlight-"));
/** @param {string} file */
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined);

// Two pictures with no symmetry, so that a flip or a swap shows.
/** @type {((x: number, y: number) => number[])[]} */
const patterns = [
    (x, y) => [x * 2, y * 3, x < 40 && y < 24 ? 255 : 40],
    (x, y) => [(x - 90) ** 2 + (y - 45) ** 2 < 300 ? 250 : 20, 220 - x, 250 - y * 2],
];
const pictures = patterns.map((color) => Array.from({ length: WIDTH * HEIGHT }, (_, at) => color(at % WIDTH, Math.floor(at / WIDTH))));
fs.mkdirSync(work, { recursive: true });
pictures.forEach((pixels, index) =>
    fs.writeFileSync(`${work}/${index}.ppm`, Buffer.concat([Buffer.from(`P6 ${WIDTH} ${HEIGHT} 255\n`), Buffer.from(pixels.flat())])));

/** @type {(name: string) => Shader} */
function describe(name) {
    const file = path.join(folder, name);
    /** @type {Shader} */
    const shader = { name, file, source: fs.readFileSync(file, "utf8"), vertex: read(file.replace(/\.\w+$/, ".vs")), images: [] };
    if (name.endsWith(".fs")) {
        const inputs = shader.source.split("*/")[0].match(/\{[^{}]*\}/g) ?? [];
        /** @param {string} type */
        const named = (type) => inputs.filter((input) => RegExp(`"TYPE"\\s*:\\s*"${type}"`).test(input))
            .flatMap((input) => input.match(/"NAME"\s*:\s*"(\w+)"/)?.[1] ?? []);
        /** @param {string} input */
        const isMain = (input) => Number(/^(input|start)Image$/.test(input));
        shader.images = [...new Set(named("image"))].sort((a, b) => isMain(b) - isMain(a));
        return { ...shader, kind: "isf", progresses: shader.images.includes("endImage") && named("float").includes("progress") };
    }
    if (name.endsWith(".glsl") && /vec4\s+transition\s*\(/.test(shader.source)) {
        const samplers = [...shader.source.matchAll(/^uniform sampler2D (\w+)/gm)].map((match) => match[1]);
        return { ...shader, kind: "transition", images: ["from", "to", ...samplers], progresses: true };
    }
    return shader;
}

/**
 * Gives each shader a `picture` or a `fault`.
 * @type {(shaders: Shader[]) => void}
 */
function draw(shaders) {
    /** @param {Shader} shader */
    const scene = ({ file, images, progresses }) => {
        const params = images.map((name, index) => `${name} = "${index % 2}.ppm"`).concat(progresses ? `progress = ${PROGRESS}` : []);
        return `[[scene]]\n[[scene.layer]]\nsource = ${JSON.stringify(file)}\nparams = { ${params.join(", ")} }\n`;
    };
    /** @type {(shader: Shader, frame: number) => string[]} */
    const cue = (_, frame) => [["/goto", frame + 1], ["/seek", SECONDS]].map(([address, value]) => JSON.stringify({ frame, address, args: [value] }));
    fs.writeFileSync(`${work}/show.toml`, `size = [${WIDTH}, ${HEIGHT}]\n${shaders.map(scene).join("")}`);
    fs.writeFileSync(`${work}/take.jsonl`, shaders.flatMap(cue).join("\n"));
    const options = ["render", "--take", "take.jsonl", "--frames", `${shaders.length}`, "-o", "frames/%04d.png", "."];
    const { status, stderr } = spawnSync(program, options, { cwd: work, encoding: "utf8" });
    if (status === 0) {
        return shaders.forEach((shader, frame) =>
            fs.renameSync(`${work}/frames/${`${frame}`.padStart(4, "0")}.png`, (shader.picture = `${work}/${shader.name}.png`)));
    }
    for (const shader of shaders) {
        const line = stderr.split("\n").find((line) => line.includes(shader.file.replace(/\w+$/, "")));
        shader.fault = shaders.length === 1 ? (line ?? stderr.trim()) : line;
    }
    const rest = shaders.filter((shader) => shader.fault === undefined);
    const half = rest.length < shaders.length ? rest.length : rest.length >> 1;
    [rest.slice(0, half), rest.slice(half)].filter((part) => part.length).forEach(draw);
}

/**
 * Runs in the browser. Gives straight RGBA, bottom row first.
 * @param {{ shader: Shader, defaults: Defaults, seconds: number, progress: number }} job
 */
function reference({ shader, defaults, seconds, progress }) {
    const canvas = Object.assign(document.createElement("canvas"), { width: images[0].width, height: images[0].height });
    const gl = canvas.getContext("webgl", { antialias: false, premultipliedAlpha: false });
    if (!gl) throw Error("there is no WebGL");
    if (shader.kind === "isf") {
        const renderer = new ISF.Renderer(gl);
        renderer.loadSource(shader.source, shader.vertex);
        if (!renderer.valid || !gl.getProgramParameter(renderer.program.program, gl.LINK_STATUS)) throw Error("it does not compile");
        // Its `draw` would otherwise bind its buffers over the inputs, and unbind one.
        const [bind, reset] = [gl.bindTexture.bind(gl), renderer.contextState.reset.bind(renderer.contextState)];
        Object.assign(gl, { bindTexture: (/** @type {number} */ target, /** @type {WebGLTexture?} */ texture) => texture && bind(target, texture) });
        Object.assign(renderer, { setDateUniforms() {} }).contextState.reset = () => {};
        // A pass of its reads what the one before it drew in the last frame.
        const draws = /persistent/i.test(shader.source.split("*/")[0]) ? 1 : 1 + renderer.model.passes.length;
        for (let drawn = 0; drawn < draws; drawn++) {
            reset();
            shader.images.forEach((name, index) => renderer.setValue(name, images[index % 2]));
            Object.entries({ TIME: seconds, TIMEDELTA: 1 / 60, ...(shader.progresses && { progress }) }).forEach((pair) => renderer.setValue(...pair));
            renderer.draw(canvas);
        }
    } else {
        const linked = gl.createProgram();
        const fragment = `precision highp float; varying vec2 at_; uniform sampler2D from, to; uniform float progress, ratio;
            vec4 getFromColor(vec2 uv) { return texture2D(from, uv); } vec4 getToColor(vec2 uv) { return texture2D(to, uv); }
            ${shader.source}\nvoid main() { gl_FragColor = transition(at_); }`;
        const vertex = "attribute vec2 p; varying vec2 at_; void main() { at_ = p * 0.5 + 0.5; gl_Position = vec4(p, 0, 1); }";
        for (const [type, source] of /** @type {const} */ ([[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]])) {
            const stage = /** @type {WebGLShader} */ (gl.createShader(type));
            gl.shaderSource(stage, source), gl.compileShader(stage), gl.attachShader(linked, stage);
        }
        gl.linkProgram(linked), gl.useProgram(linked), gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
        if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) throw Error("it does not compile");
        shader.images.forEach((name, index) => {
            gl.activeTexture(gl.TEXTURE0 + index), gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
            gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, images[index % 2]);
            gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
            [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis) => gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE));
            gl.uniform1i(gl.getUniformLocation(linked, name), index);
        });
        const values = { ...defaults.defaultParams, progress, ratio: canvas.width / canvas.height };
        for (const [name, value] of Object.entries(values).filter(([name]) => !shader.images.includes(name))) {
            const [numbers, type] = [[value].flat().map(Number), /^[ib]/.test(defaults.paramsTypes[name] ?? "") ? "i" : "f"];
            gl[/** @type {`uniform${1 | 2 | 3 | 4}${"i" | "f"}v`} */ (`uniform${numbers.length}${type}v`)](gl.getUniformLocation(linked, name), numbers);
        }
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer()), gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
        gl.enableVertexAttribArray(0), gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0), gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
    const pixels = new Uint8Array(canvas.width * canvas.height * 4);
    gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.getExtension("WEBGL_lose_context")?.loseContext();
    return btoa(String.fromCharCode(...pixels));
}

// Why two correct renderers may differ on a shader, going by its source.
/** @type {[RegExp, string][]} */
const CAUSES = [
    [/fract\s*\(\s*(sin|cos|tan)\s*\(|43758/, "noise hashed from a sine, which differs from GPU to GPU"],
    [/uniform [^;\n]*\/\* =/, "the gl-transitions package misses a default in a block comment"],
    [/\bDATE\b/, "it shows the date"],
    [/"audio(FFT)?"|"IMPORTED"\s*:\s*[[{]\s*["{]/, "the reference has no sound or imported images"],
    [/persistent/i, "the reference shows persistent buffers a frame late"],
    [/"FLOAT"\s*:/, "the reference has no float buffers"],
    [/_imgRect/, "the reference gives `_imgRect` as 0..1, not in pixels"],
    [/IMG_(NORM_)?PIXEL\s*\([^,()]*,[^,()]*\([^()]*,/, "the reference cuts the arguments of `IMG_PIXEL` at commas"],
];

// The same for single files of Vidvox's set.
const ROUNDING = "it magnifies the rounding of 8-bit filtering";
/** @type {Record<string, string>} */
const KNOWN = {
    "CMYK Halftone.fs": "`smoothstep` between equal edges, which GLSL leaves undefined",
    "Crazy Parametric Fun.fs": "it divides by an input that has no default",
    "Dot Screen.fs": ROUNDING,
    "Edges.fs": ROUNDING,
    "Line Screen.fs": ROUNDING,
};

/** @type {(shaders: Shader[], packages: string) => Promise<void>} */
async function compare(shaders, packages) {
    const load = createRequire(path.resolve(packages, "index.js"));
    const { PNG } = load("pngjs");
    const entryPoints = [path.resolve(packages, "node_modules/interactive-shader-format/src/main.js")];
    const noCrypto = { external: ["crypto"], banner: { js: "var require = () => ({});" } };
    const bundle = load("esbuild").buildSync({ entryPoints, ...noCrypto, bundle: true, globalName: "ISF", write: false, logLevel: "error" });
    const launch = { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] };
    const browser = await load("playwright-core").chromium.launch(launch);
    const page = await browser.newPage();
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    await page.evaluate((/** @type {[number[][][], number]} */ [pictures, width]) => {
        window.images = pictures.map((pixels) => {
            const canvas = Object.assign(document.createElement("canvas"), { width, height: pixels.length / width });
            canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(pixels.flatMap((rgb) => [...rgb, 255])), width), 0, 0);
            return canvas;
        });
    }, [pictures, WIDTH]);
    for (const shader of shaders) {
        const defaults = load("gl-transitions").find((/** @type {{ name: string }} */ { name }) => `${name}.glsl` === shader.name) ?? { paramsTypes: {} };
        const drawn = await page.evaluate(reference, { shader, defaults, seconds: SECONDS, progress: PROGRESS }).catch(() => undefined);
        if (!drawn) {
            shader.verdict = "the reference cannot draw it";
            continue;
        }
        const [theirs, ours, seen] = [Buffer.from(drawn, "base64"), PNG.sync.read(fs.readFileSync(`${work}/${shader.name}.png`)).data, new PNG({ width: WIDTH, height: HEIGHT })];
        /** @type {(color: number[], pixel: number) => boolean} */
        const isOff = (_, pixel) => {
            const at = ((HEIGHT - 1 - Math.floor(pixel / WIDTH)) * WIDTH + (pixel % WIDTH)) * 4;
            const overBlack = [0, 1, 2].map((channel) => (theirs[at + channel] * theirs[at + 3]) / 255);
            seen.data.set([...overBlack, 255], pixel * 4);
            return overBlack.some((level, channel) => Math.abs(level - ours[pixel * 4 + channel]) > MOST_LEVELS);
        };
        shader.share = pictures[0].filter(isOff).length / (WIDTH * HEIGHT);
        fs.writeFileSync(`${work}/${shader.name}.reference.png`, PNG.sync.write(seen));
        shader.verdict = shader.share <= MOST_SHARE ? "match" : KNOWN[shader.name] ?? CAUSES.find(([pattern]) => pattern.test(shader.source))?.[1] ?? "UNEXPLAINED";
    }
    await browser.close();
}

const shaders = fs.readdirSync(folder).filter((name) => /\.(fs|glsl|frag|json)$/.test(name)).map(describe);
for (let first = 0; first < shaders.length; first += BATCH) draw(shaders.slice(first, first + BATCH));
const drawn = shaders.filter((shader) => shader.picture);
if (process.env.REFERENCE) await compare(drawn.filter((shader) => shader.kind), process.env.REFERENCE);
shaders.filter((shader) => shader.fault).forEach(({ name, fault }) => console.log(`${name}\n    ${fault}`));
for (const verdict of new Set(drawn.map((shader) => shader.verdict).filter(Boolean))) {
    const alike = drawn.filter((shader) => shader.verdict === verdict);
    const named = alike.map(({ name, share }) => name + (share ? ` (${Math.round(share * 100)}%)` : ""));
    console.log(`${alike.length} ${verdict}${verdict === "match" ? "" : `: ${named.join(", ")}`}`);
}
console.log(`${drawn.length} of ${shaders.length} load and draw`);
if (!process.env.KEEP) fs.rmSync(work, { recursive: true });
process.exit(drawn.length && drawn.length === shaders.length && !drawn.some(({ verdict }) => verdict === "UNEXPLAINED") ? 0 : 1);
