// Draws every shader of a folder, and compares ISF and gl-transitions files with WebGL in Chromium.
// `scripts/conformance --shaders DIR` runs it, on Node.js 26. It exits with 1 if a file does not load, or differs for no known cause.
// A cause is found by experiment: the file matches once that flaw of the reference is mended.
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

import { FLAWS, reference } from "./reference.mjs";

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
 * @property {number | string} [share] Of its pixels that differ, or why that is not known.
 */

const [program, folder] = process.argv.slice(2).map((given) => path.resolve(given));
const [WIDTH, HEIGHT, SECONDS, PROGRESS, BATCH] = [128, 72, 1.5, 0.4, 60];
// A picture matches if no more than this share of its pixels is off by more than so many levels.
const [MOST_SHARE, MOST_LEVELS] = [0.02, 8];
using scratch = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "throwlight-"));
const work = process.env.KEEP ?? scratch.path;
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
const imported = fs.readdirSync(folder).filter((name) => /\.(png|jpe?g)$/.test(name));
imported.forEach((name) => fs.copyFileSync(path.join(folder, name), path.join(work, name)));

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
 * @type {(shaders: Shader[], settings?: Record<string, string>) => void}
 */
function draw(shaders, settings = {}) {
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
    const { status, stderr } = spawnSync(program, options, { cwd: work, env: { ...process.env, ...settings }, encoding: "utf8" });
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
    [rest.slice(0, half), rest.slice(half)].filter((part) => part.length).forEach((part) => draw(part, settings));
}

const HASH_GAIN = /\b[1-9]\d{4}\.\d+/g;

/**
 * Ways to take away what two correct GPUs may do differently. Each is tried on a file that no mend makes match.
 * @type {{ cause: string, spell?: (source: string) => string, settings?: Record<string, string> }[]}
 */
const EXPERIMENTS = [
    { cause: "their sine hash no longer magnifies the sine's last bits", spell: (source) => source.replace(HASH_GAIN, "4.3758") },
    { cause: "their sine hash, of another hash or of a huge angle, is a constant", spell: (source) => source.replace(HASH_GAIN, "0.0 + 0.37") },
    { cause: "lavapipe filters in floats, not in 8 bits", settings: { GALLIVM_PERF: "no_aos_sampling", MESA_SHADER_CACHE_DISABLE: "true" } },
];

/** @type {(shader: Shader, experiment: typeof EXPERIMENTS[0]) => Shader | undefined} */
function drawCopy(shader, { spell, settings }) {
    const [name, source] = [`${spell ? "respelled" : "redrawn"} ${shader.name}`, spell?.(shader.source) ?? shader.source];
    if (spell && source === shader.source) return undefined;
    const copy = { ...shader, name, source, file: path.join(work, name), picture: undefined };
    fs.writeFileSync(copy.file, source);
    if (shader.vertex) fs.writeFileSync(copy.file.replace(/\.\w+$/, ".vs"), shader.vertex);
    draw([copy], settings);
    return copy.picture && copy;
}

// Causes that were found by reading, for single files of the two sets.
/** @type {Record<string, string>} */
const KNOWN = {
    "Broken LCD.fs": "its noise is the last bits of a large product",
    "CMYK Halftone.fs": "`smoothstep` between equal edges, which GLSL leaves undefined",
    "FFT Color Lines.fs": "it magnifies the difference between silence at a half and the reference's 128/255",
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
    const beside = Object.fromEntries(imported.map((name) => [name, fs.readFileSync(path.join(folder, name), "base64")]));
    await page.evaluate(async (/** @type {[number[][][], number, Record<string, string>]} */ [pictures, width, beside]) => {
        /** @type {(pixels: number[][], width: number) => HTMLCanvasElement} */
        const toCanvas = (pixels, width) => {
            const canvas = Object.assign(document.createElement("canvas"), { width, height: pixels.length / width });
            canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(pixels.flatMap((rgb) => [...rgb, 255])), width), 0, 0);
            return canvas;
        };
        window.images = pictures.map((pixels) => toCanvas(pixels, width));
        window.silence = [0, 128].map((level) => toCanvas(Array(512).fill([level, level, level]), 512));
        window.files = Object.fromEntries(Object.entries(beside).map(([name, data]) => [name, Object.assign(new Image(), { src: `data:image;base64,${data}` })]));
        await Promise.all(Object.values(files).map((image) => image.decode()));
    }, [pictures, WIDTH, beside]);

    /**
     * The share of pixels that differ, or else why the reference cannot draw it.
     * @type {(shader: Shader, mends: string[]) => Promise<number | string>}
     */
    const difference = async (shader, mends) => {
        const isIt = (/** @type {{ name: string }} */ { name }) => `${name}.glsl` === shader.name.replace(/^(respelled|redrawn) /, "");
        const defaults = load("gl-transitions").find(isIt) ?? { paramsTypes: {} };
        const drawn = await page.evaluate(reference, { shader, defaults, seconds: SECONDS, progress: PROGRESS, mends }).catch((/** @type {Error} */ error) => error);
        if (drawn instanceof Error) return drawn.message.split("\n")[0].replace("page.evaluate: Error: ", "");
        const [theirs, ours, seen] = [Buffer.from(drawn, "base64"), PNG.sync.read(fs.readFileSync(`${work}/${shader.name}.png`)).data, new PNG({ width: WIDTH, height: HEIGHT })];
        /** @type {(color: number[], pixel: number) => boolean} */
        const isOff = (_, pixel) => {
            const at = ((HEIGHT - 1 - Math.floor(pixel / WIDTH)) * WIDTH + (pixel % WIDTH)) * 4;
            const overBlack = [0, 1, 2].map((channel) => (theirs[at + channel] * theirs[at + 3]) / 255);
            seen.data.set([...overBlack, 255], pixel * 4);
            return overBlack.some((level, channel) => Math.abs(level - ours[pixel * 4 + channel]) > MOST_LEVELS);
        };
        const share = pictures[0].filter(isOff).length / (WIDTH * HEIGHT);
        fs.writeFileSync(`${work}/${shader.name}.reference.png`, PNG.sync.write(seen));
        return share;
    };
    /** @type {(share: number | string) => boolean} */
    const matches = (share) => typeof share === "number" && share <= MOST_SHARE;

    /**
     * The fewest mends with which it matches, if there are any.
     * @type {(shader: Shader) => Promise<string[] | undefined>}
     */
    const needed = async (shader) => {
        if (matches(await difference(shader, []))) return [];
        let mends = Object.keys(FLAWS);
        if (!matches((shader.share = await difference(shader, mends)))) return undefined;
        for (const flaw of Object.keys(FLAWS)) {
            const fewer = mends.filter((mend) => mend !== flaw);
            if (fewer.length && matches(await difference(shader, fewer))) mends = fewer;
        }
        return mends;
    };
    for (const shader of shaders) {
        let [mends, experiment] = [await needed(shader), ""];
        for (const next of EXPERIMENTS) {
            const copy = mends || typeof shader.share === "string" ? undefined : drawCopy(shader, next);
            if (copy) [mends, experiment] = [await needed(copy), next.cause];
        }
        if (mends) {
            const flaws = Object.entries(FLAWS).filter(([flaw]) => mends.includes(flaw)).map(([, why]) => why);
            const causes = [experiment, flaws.length && `the reference is mended where ${flaws.join(", and ")}`].filter(Boolean);
            [shader.verdict, shader.share] = [causes.length ? `match once ${causes.join(" and ")}` : "match", undefined];
        } else {
            shader.verdict = typeof shader.share === "string" ? "the reference cannot draw" : KNOWN[shader.name] ?? "UNEXPLAINED";
        }
    }
    await browser.close();
}

const shaders = fs.readdirSync(folder).filter((name) => /\.(fs|glsl|frag|json)$/.test(name)).map(describe);
for (let first = 0; first < shaders.length; first += BATCH) draw(shaders.slice(first, first + BATCH));
const drawn = shaders.filter((shader) => shader.picture);
if (process.env.REFERENCE) await compare(drawn.filter((shader) => shader.kind), process.env.REFERENCE);
shaders.filter((shader) => shader.fault).forEach(({ name, fault }) => console.log(`${name}\n    ${fault}`));
for (const [verdict, alike] of Map.groupBy(drawn.filter((shader) => shader.verdict), (shader) => shader.verdict)) {
    const named = alike.map(({ name, share }) => name + (share ? ` (${typeof share === "string" ? share : `${Math.round(share * 100)}%`})` : ""));
    console.log(`${alike.length} ${verdict}${verdict === "match" ? "" : `: ${named.join(", ")}`}`);
}
console.log(`${drawn.length} of ${shaders.length} load and draw`);
process.exitCode = drawn.length && drawn.length === shaders.length && !drawn.some(({ verdict }) => verdict === "UNEXPLAINED") ? 0 : 1;
