// Inspects a model and a scan: parts, a section, labels, a field and the tools. See docs/embedding.md to build it.
#include <stdio.h>
#include <stdlib.h>

#include "proscenium.h"

enum { SIZE = 256, MIDDLE = SIZE / 2 };

static ProsceniumRenderer renderer;

static void must(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", proscenium_last_error());
        exit(1);
    }
}

// How many pixels have just this colour.
static int count_of(int red, int green, int blue) {
    static uint8_t rgba[SIZE * SIZE][4];
    int count = 0;
    must(proscenium_pixels(renderer, &rgba[0][0], sizeof rgba));
    for (int at = 0; at < SIZE * SIZE; at++) count += rgba[at][0] == red && rgba[at][1] == green && rgba[at][2] == blue;
    return count;
}

static ProsceniumHits hits_between(uint32_t x0, uint32_t y0, uint32_t x1, uint32_t y1) {
    ProsceniumHits hits;
    must(proscenium_select(renderer, x0, y0, x1, y1, false, &hits));
    return hits;
}

static ProsceniumPointerResult drag(float x0, float y0, float x1, float y1) {
    ProsceniumPointerResult result;
    must(proscenium_pointer(renderer, PROSCENIUM_POINTER_PRESSED, x0, y0, &result));
    must(proscenium_pointer(renderer, PROSCENIUM_POINTER_RELEASED, x1, y1, &result));
    return result;
}

static void inspect_model(const char *path) {
    ProsceniumModel model;
    ProsceniumObject object;
    const char *name;
    must(proscenium_load(renderer, path, &model));
    must(proscenium_add(renderer, model, &(ProsceniumTransform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}, &object));
    must(proscenium_look_from(renderer, "front", (ProsceniumVec3){0, 1, 0}));

    const ProsceniumPartHit hit = hits_between(MIDDLE, MIDDLE, MIDDLE, MIDDLE).hits[0];
    must(proscenium_part_name(renderer, hit.part, &name));
    printf("picked: %s at z = %.2f\n", name, hit.position[2]);

    must(proscenium_set_cuts(renderer, &(ProsceniumCut){.position = {0, 0, 0.75}, .vector = {0, 0, 1}}, 1));
    printf("cut: z = %.2f\n", hits_between(MIDDLE, MIDDLE, MIDDLE, MIDDLE).hits[0].position[2]);
    must(proscenium_set_cuts(renderer, NULL, 0));

    must(proscenium_set_style(renderer, hit.part, &(ProsceniumStyle){.ghost = 0.2f}));
    const ProsceniumPart inner = hits_between(MIDDLE, MIDDLE, MIDDLE, MIDDLE).hits[0].part;
    must(proscenium_part_name(renderer, inner, &name));
    printf("through the ghost: %s\n", name);

    must(proscenium_set_gizmo(renderer, inner, PROSCENIUM_GIZMO_MOVE));
    const bool is_taken = drag(MIDDLE + 60, MIDDLE, MIDDLE + 120, MIDDLE).is_taken;
    printf("dragged: %d, leaving %zu hits\n", is_taken, hits_between(MIDDLE, MIDDLE, MIDDLE, MIDDLE).count);
    must(proscenium_set_gizmo(renderer, inner, PROSCENIUM_GIZMO_NONE));

    if (!proscenium_find_part(renderer, object, "Lid", &(ProsceniumPart){0})) puts(proscenium_last_error());
    must(proscenium_remove(renderer, object));
}

static void inspect_scan(void) {
    const ProsceniumVec3 points[] = {{-3, 0, 0}, {0, 0, 0}, {3, 0, 0}};
    const ProsceniumColorScale scale = {"gray", 10, 30};
    ProsceniumObject cloud, labels;
    must(proscenium_add_point_cloud(renderer, &cloud));
    must(proscenium_set_origin(renderer, cloud, 500000, 5400000, 0));
    must(proscenium_append_points(renderer, cloud, points, NULL, 3, &(ProsceniumField){"heat", (float[]){10, 20, 30}}, 1));
    must(proscenium_set(renderer, cloud, "pixels", (double[]){20}, 1));
    must(proscenium_set(renderer, cloud, "eye_dome", (double[]){0}, 1));
    must(proscenium_color_by(renderer, cloud, "heat", &scale));
    must(proscenium_look_from(renderer, "top", (ProsceniumVec3){0, 0, 1}));
    printf("field: %d\n", count_of(0, 0, 0) > 200 && count_of(255, 255, 255) > 200);

    const ProsceniumHits right = hits_between(MIDDLE + 30, 0, SIZE, SIZE);
    printf("selected: %zu, point %d at x = %.2f\n", right.count, (int)right.hits[0].instance, right.hits[0].position[0]);

    must(proscenium_set_tools(renderer, false, true, 1));
    drag(MIDDLE, MIDDLE, MIDDLE, MIDDLE);
    printf("measured: %.2f m\n", drag(MIDDLE + 116, MIDDLE, MIDDLE + 116, MIDDLE).length);

    must(proscenium_add_labels(renderer, &(ProsceniumLabel){.text = "P%d", .color = {0, 1, 0}, .size = 60}, 1, &labels));
    must(proscenium_set_origin(renderer, labels, 500000, 5400001, 0));
    printf("label: %d\n", count_of(0, 255, 0) > 100);

    if (!proscenium_color_by(renderer, cloud, "cold", &scale)) puts(proscenium_last_error());
    if (!proscenium_set_legend(renderer, "Heat", &(ProsceniumColorScale){"jet", 0, 1})) puts(proscenium_last_error());
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: inspect MODEL\n", stderr);
        return 2;
    }
    must(proscenium_create(SIZE, SIZE, &renderer));
    inspect_model(arguments[1]);
    inspect_scan();
    must(proscenium_destroy(renderer));
    return 0;
}
