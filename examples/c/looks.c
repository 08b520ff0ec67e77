// Gives a square a shader, then a decal, particles, a post effect and fog. See docs/embedding.md to build it.
#include <stdio.h>
#include <stdlib.h>

#include "proscenium.h"

enum { SIZE = 64 };

static const char *PAINT =
    "struct Params { color: vec3f }\n"
    "fn surface(s: ptr<function, Surface>) {\n"
    "    (*s).base_color = vec4f(params.color + (*s).instance_data.rgb, 1.0);\n"
    "}\n";

static void must(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", proscenium_last_error());
        exit(1);
    }
}

// Prints which channels are bright in the middle of the picture.
static void report(ProsceniumRenderer renderer, const char *step) {
    static uint8_t rgba[SIZE][SIZE][4];
    must(proscenium_pixels(renderer, &rgba[0][0][0], sizeof rgba));
    const uint8_t *pixel = rgba[SIZE / 2][SIZE / 2];
    printf("%s: %c%c%c\n", step, pixel[0] > 160 ? 'r' : '-', pixel[1] > 160 ? 'g' : '-', pixel[2] > 160 ? 'b' : '-');
}

static ProsceniumModel unlit_square(ProsceniumRenderer renderer) {
    const ProsceniumVec3 corners[] = {{-0.5f, -0.5f, 0}, {0.5f, -0.5f, 0}, {0.5f, 0.5f, 0}, {-0.5f, 0.5f, 0}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    ProsceniumModel model;
    must(proscenium_create_model(renderer, corners, NULL, NULL, 4, indices, 6, 0, 0, &model));
    must(proscenium_set_material(renderer, model, "0", "unlit", (double[]){1}, 1));
    return model;
}

int main(void) {
    ProsceniumRenderer renderer;
    ProsceniumShader paint, turn;
    ProsceniumObject wall, decal, emitter;
    ProsceniumTransform place = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};

    must(proscenium_create(SIZE, SIZE, &renderer));
    must(proscenium_camera(renderer, (ProsceniumVec3){0, 0, 3}, (ProsceniumVec3){0, 0, 0}, (ProsceniumVec3){0, 1, 0}, 0.8f));
    const ProsceniumModel painted = unlit_square(renderer), white = unlit_square(renderer);
    must(proscenium_add(renderer, painted, &place, &wall));

    must(proscenium_create_shader(renderer, "paint", PAINT, &paint));
    must(proscenium_use_shader(renderer, painted, "0", paint));
    must(proscenium_set_param(renderer, paint, "color", (double[]){1, 0, 0}, 3));
    report(renderer, "shader");

    must(proscenium_set_instance_data(renderer, wall, 0, (float[]){0, 0, 1, 0}, 1));
    report(renderer, "data");

    must(proscenium_add_decal(renderer, white, &place, &decal));
    must(proscenium_set(renderer, decal, "color", (double[]){0, 1, 0, 1}, 4));
    report(renderer, "decal");

    place.translation.z = 1;
    must(proscenium_add_emitter(renderer, white, &place, &emitter));
    must(proscenium_set(renderer, emitter, "color_over_life", (double[]){0, 0, 1, 1}, 4));
    must(proscenium_burst(renderer, emitter, 10));
    report(renderer, "particles");

    must(proscenium_create_shader(renderer, "turn", "fn effect(p: Pixel) -> vec4f { return p.color.brga; }", &turn));
    must(proscenium_set_effects(renderer, &turn, 1));
    report(renderer, "effect");

    must(proscenium_reload_shader(renderer, turn, "fn effect(p: Pixel) -> vec4f { return p.color.gbra; }"));
    report(renderer, "reloaded");

    must(proscenium_destroy_shader(renderer, turn));
    must(proscenium_set_view(renderer, "fog.density", (double[]){10}, 1));
    must(proscenium_set_view(renderer, "fog.color", (double[]){1, 1, 0}, 3));
    report(renderer, "fog");

    if (!proscenium_reload_shader(renderer, paint, "fn surface(")) puts(proscenium_last_error());
    if (!proscenium_set_param(renderer, paint, "colour", (double[]){1, 0, 0}, 3)) puts(proscenium_last_error());
    if (!proscenium_set(renderer, emitter, "gravity", (double[]){-9.8}, 1)) puts(proscenium_last_error());

    ProsceniumObject panel;
    must(proscenium_set_view(renderer, "fog.on", (double[]){0}, 1));
    must(proscenium_remove(renderer, emitter));
    must(proscenium_remove(renderer, decal));
    must(proscenium_remove(renderer, wall));
    must(proscenium_set_material(renderer, white, "0", "unlit", (double[]){0}, 1));
    must(proscenium_set_material(renderer, white, "0", "base_color", (double[]){0.1, 0.1, 0.1, 1}, 4));
    must(proscenium_add(renderer, white, &place, &wall));
    place.translation.z = 2;
    must(proscenium_add_rect_light(renderer, &place, 2, 1, (ProsceniumVec3){0, 0, 1}, 25, &panel));
    report(renderer, "panel");

    must(proscenium_destroy(renderer));
    return 0;
}
