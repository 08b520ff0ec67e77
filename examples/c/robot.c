// Draws a posed robot with a line and a light, picks it, and writes robot.pam. See docs/embedding.md to build it.
#include <stdio.h>
#include <stdlib.h>

#include "proscenium.h"

enum { WIDTH = 320, HEIGHT = 240 };

static void must(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", proscenium_last_error());
        exit(1);
    }
}

static void refused(bool succeeded) {
    printf("%s\n", succeeded ? "accepted" : proscenium_last_error());
}

int main(int argc, char **argv) {
    ProsceniumRenderer renderer;
    ProsceniumModel model;
    ProsceniumObject robot, twin, line, light;
    ProsceniumTransform place = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    const ProsceniumVec3 corners[] = {{-1, 0, 0.5f}, {1, 0, 0.5f}, {1, 1, 0.5f}}, white = {1, 1, 1};

    must(proscenium_create(WIDTH, HEIGHT, &renderer));
    must(proscenium_load(renderer, argc > 1 ? argv[1] : "assets/robot.glb", &model));
    must(proscenium_add(renderer, model, &place, &robot));
    must(proscenium_add(renderer, model, &place, &twin));
    must(proscenium_tint(renderer, robot, (ProsceniumVec3){1, 0, 0}));
    must(proscenium_play(renderer, robot, "Walk"));
    must(proscenium_turn(renderer, robot, "LeftShoulder", (ProsceniumVec3){0, 0, 1}, 2.0f));
    must(proscenium_add_line(renderer, corners, 3, (ProsceniumVec3){0, 1, 0}, 5, &line));
    must(proscenium_add_sun(renderer, (ProsceniumVec3){-1, -1, -1}, white, 1, &light));
    must(proscenium_camera(renderer, (ProsceniumVec3){0, 0.8f, 3}, (ProsceniumVec3){0, 0.8f, 0}, (ProsceniumVec3){0, 1, 0}, 0.8f));
    place.translation.z = 1;
    must(proscenium_move(renderer, twin, &place));
    must(proscenium_frame(renderer, 0.25f));
    must(proscenium_remove(renderer, twin));

    static uint8_t rgba[WIDTH * HEIGHT * 4];
    ProsceniumHit hit;
    must(proscenium_pixels(renderer, rgba, sizeof rgba));
    must(proscenium_pick(renderer, WIDTH / 2, HEIGHT / 2, true, &hit));
    printf("picked %s at a height of %.1f\n", hit.object == robot ? "the robot" : "something else", hit.position.y);
    FILE *file = fopen("robot.pam", "wb");
    if (!file) return perror("robot.pam"), 1;
    fprintf(file, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n", WIDTH, HEIGHT);
    fwrite(rgba, 1, sizeof rgba, file);
    fclose(file);

    // Mistakes are errors, never crashes.
    refused(proscenium_move(renderer, twin, &place));
    refused(proscenium_move(renderer, 0, &place));
    refused(proscenium_move(renderer, robot, NULL));
    refused(proscenium_load(renderer, NULL, &model));
    refused(proscenium_pose(renderer, robot, "Tail", &place));
    refused(proscenium_pixels(renderer, rgba, 10));
    must(proscenium_destroy(renderer));
    refused(proscenium_frame(renderer, 0));
    return 0;
}
