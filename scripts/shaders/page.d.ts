// What the script puts on the browser's page before it draws there.
declare var images: HTMLCanvasElement[];
declare var ISF: { Renderer: new (gl: WebGLRenderingContext) => any };
