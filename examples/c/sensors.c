// Reads depth, ids and boxes from several cameras, scans with a lidar, and keeps two scenes on one device.
// See docs/embedding.md to build it.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proscenium.h"

enum { SIZE = 32, CAMERAS = 2, MIDDLE = SIZE / 2 };

static void must(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", proscenium_last_error());
        exit(1);
    }
}

static ProsceniumTransform at(float x, float y, float z) {
    return (ProsceniumTransform){{x, y, z}, {0, 0, 0, 1}, {1, 1, 1}};
}

// It stands on the Z axis, and looks along -Z.
static ProsceniumCamera camera(double z, uint32_t partition) {
    return (ProsceniumCamera){
        .pose = {{0, 0, z}, {0, 0, 0, 1}, partition},
        .fx = 32, .fy = 32, .cx = 15.5f, .cy = 15.5f,
        .near_plane = 0.01f, .far_plane = INFINITY,
    };
}

static void report(ProsceniumRenderer renderer, const char *step) {
    static uint8_t color[CAMERAS][SIZE][SIZE][4];
    static float depth[CAMERAS][SIZE][SIZE];
    static uint32_t id[CAMERAS][SIZE][SIZE];
    ProsceniumBox boxes[8];
    ProsceniumImages images = {
        .room = CAMERAS * SIZE * SIZE, .color = &color[0][0][0][0], .depth = &depth[0][0][0], .id = &id[0][0][0],
        .boxes = boxes, .box_room = 8,
    };
    const ProsceniumCamera cameras[CAMERAS] = {camera(4, 0), camera(4, 1)};
    must(proscenium_read_cameras(renderer, cameras, CAMERAS, &images));

    printf("%s:", step);
    for (int i = 0; i < CAMERAS; i++) {
        const uint8_t *pixel = color[i][MIDDLE][MIDDLE];
        printf(" %s %u at %.2f m;", pixel[0] > pixel[1] + 60 ? "red" : "grey", id[i][MIDDLE][MIDDLE], depth[i][MIDDLE][MIDDLE]);
    }
    printf(" %zu boxes, the first %ux%u\n", images.box_count, boxes[0].width, boxes[0].height);
}

int main(void) {
    ProsceniumRenderer first, second;
    ProsceniumModel square;
    ProsceniumObject plates[2], other;
    const ProsceniumVec3 corners[] = {{-.5, -.5, 0}, {.5, -.5, 0}, {.5, .5, 0}, {-.5, .5, 0}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};

    must(proscenium_create(SIZE, SIZE, &first));
    must(proscenium_create_model(first, corners, NULL, NULL, 4, indices, 6, 0, 0, &square));
    must(proscenium_add_many(first, square, (ProsceniumTransform[]){at(0, 0, 0), at(0, 0, 1)}, 2, plates));
    must(proscenium_set_partition(first, plates[1], 1));
    report(first, "added");

    must(proscenium_move_many(first, plates, (ProsceniumTransform[]){at(0, 0, 2), at(0, 0, 3)}, 2));
    must(proscenium_set_segmentation(first, plates[1], 70, 5));
    report(first, "moved");

    must(proscenium_create_scene(first, SIZE, SIZE, &second));
    const ProsceniumTransform behind = at(0, 0, -4);
    must(proscenium_add(second, square, &behind, &other));
    must(proscenium_update_material(first, square, "0", &(ProsceniumMaterial){{1, 0, 0}, 1, 0, 1, {0, 0, 0}}));
    report(second, "second scene");

    float ranges[2];
    const ProsceniumVec3 rays[] = {{0.1f, 0, -1}, {0, 1, 0}};
    const ProsceniumPose lidar = camera(4, 0).pose;
    must(proscenium_scan(first, rays, 2, 0.1f, 100, 0.002f, &lidar, 1, &(ProsceniumImages){.room = 2, .depth = ranges}));
    printf("ranges: %.3f %.3f\n", ranges[0], ranges[1]);
    must(proscenium_destroy(first));

    // The plate is half a metre from the eye, and the target is 100.
    ProsceniumHit hit;
    const ProsceniumVec3 eye = {0, 0, -3.5f}, target = {0, 0, -103.5f}, up = {0, 1, 0};
    must(proscenium_camera(second, eye, target, up, 0.8f));
    must(proscenium_pick(second, MIDDLE, MIDDLE, true, &hit));
    printf("proscenium_camera %s the plate\n", hit.object == other ? "shows" : "clips");
    must(proscenium_look_at(second, eye, target, up, 0.8f, 0.01f, INFINITY));
    must(proscenium_pick(second, MIDDLE, MIDDLE, true, &hit));
    printf("proscenium_look_at %s the plate\n", hit.object == other ? "shows" : "clips");

    const ProsceniumCamera one = camera(4, 0);
    if (!proscenium_read_cameras(second, &one, 1, &(ProsceniumImages){.room = 2, .depth = ranges})) puts(proscenium_last_error());
    if (!proscenium_move_many(second, plates, &behind, 1)) puts(proscenium_last_error());
    must(proscenium_destroy(second));
    return 0;
}
