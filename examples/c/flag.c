// Makes a model from arrays, then changes its texture, vertices and material in place, and moves it far away.
// See docs/embedding.md to build it.
#include <stdio.h>
#include <stdlib.h>

#include "proscenium.h"

enum { SIZE = 64 };

static void must(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", proscenium_last_error());
        exit(1);
    }
}

// Prints the strongest channel at the left and at the right of the picture.
static void report(ProsceniumRenderer renderer, const char *step) {
    static uint8_t rgba[SIZE][SIZE][4];
    must(proscenium_pixels(renderer, &rgba[0][0][0], sizeof rgba));
    printf("%s:", step);
    for (int x = SIZE / 4; x < SIZE; x += SIZE / 2) {
        const uint8_t *pixel = rgba[SIZE / 2][x];
        int r = pixel[0], g = pixel[1], b = pixel[2];
        printf(" %s", r > g + 60 && r > b + 60 ? "red" : g > r + 60 && g > b + 60 ? "green" : b > r + 60 ? "blue" : "grey");
    }
    printf("\n");
}

int main(void) {
    ProsceniumRenderer renderer;
    ProsceniumModel model;
    ProsceniumObject flag;
    ProsceniumVec3 corners[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    const float uvs[] = {0, 1, 1, 1, 1, 0, 0, 0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    const ProsceniumTransform place = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};

    must(proscenium_create(SIZE, SIZE, &renderer));
    must(proscenium_create_model(renderer, corners, NULL, uvs, 4, indices, 6, 2, 1, &model));
    must(proscenium_add(renderer, model, &place, &flag));
    must(proscenium_camera(renderer, (ProsceniumVec3){0, 0, 2.4f}, (ProsceniumVec3){0, 0, 0}, (ProsceniumVec3){0, 1, 0}, 0.8f));
    report(renderer, "made");

    must(proscenium_update_texture(renderer, model, "0", "base_color_texture", 1, 0, 1, 1, (const uint8_t[]){255, 0, 0, 255}));
    report(renderer, "texture");

    const ProsceniumMaterial glowing = {.alpha = 1, .roughness = 1, .emissive = {0, 1, 0}};
    must(proscenium_update_material(renderer, model, "0", &glowing));
    report(renderer, "material");

    corners[1].x = corners[2].x = 0;
    must(proscenium_update_mesh(renderer, model, "0", corners, NULL, 4));
    report(renderer, "mesh");

    must(proscenium_set_origin(renderer, flag, 5e6 + 1, 0, 0));
    must(proscenium_set_camera_origin(renderer, 5e6, 0, 0));
    report(renderer, "far away");

    if (!proscenium_update_mesh(renderer, model, "0", corners, NULL, 3)) puts(proscenium_last_error());
    if (!proscenium_update_material(renderer, model, "Silk", &glowing)) puts(proscenium_last_error());
    must(proscenium_destroy(renderer));
    return 0;
}
