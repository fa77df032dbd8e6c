// What ISF promises a shader, besides its inputs.

vec2 isf_FragNormCoord = throwlight_uv;
#define vv_FragNormCoord isf_FragNormCoord
#define isf_FragColor throwlight_gl_FragColor
#define isf_vertShaderInit() (throwlight_gl_Position = vec4(throwlight_uv * 2.0 - 1.0, 0.0, 1.0))
#define vv_vertShaderInit isf_vertShaderInit

vec2 IMG_SIZE(throwlight_sampler image) { return throwlight_size(image.channel); }
vec4 IMG_NORM_PIXEL(throwlight_sampler image, vec2 uv) { return throwlight_at(image, uv, 0.0); }
vec4 IMG_NORM_PIXEL(throwlight_sampler image, vec2 uv, float bias) { return IMG_NORM_PIXEL(image, uv); }
vec4 IMG_NORM_PIXEL(throwlight_sampler image, vec3 direction) { return throwlight_at(image, direction, 0.0); }
vec4 IMG_PIXEL(throwlight_sampler image, vec2 pixel) { return IMG_NORM_PIXEL(image, pixel / IMG_SIZE(image)); }
vec4 IMG_PIXEL(throwlight_sampler image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }
vec4 IMG_THIS_NORM_PIXEL(throwlight_sampler image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }
vec4 IMG_THIS_PIXEL(throwlight_sampler image) { return IMG_THIS_NORM_PIXEL(image); }
