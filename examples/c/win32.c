// Shows a dancing robot in a Win32 window, until Escape or its button closes it: win32 MODEL
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "proscenium.h"

static bool is_closed;

static void must(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", proscenium_last_error());
        exit(1);
    }
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM word, LPARAM more) {
    // The window must outlive the renderer, so it is not destroyed here.
    if (message == WM_CLOSE || (message == WM_KEYDOWN && word == VK_ESCAPE)) {
        is_closed = true;
        return 0;
    }
    return DefWindowProcA(window, message, word, more);
}

int main(int argc, char **argv) {
    HINSTANCE program = GetModuleHandleA(NULL);
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = on_message, .hInstance = program, .lpszClassName = "Robot"});
    HWND window = CreateWindowA("Robot", "Robot", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0, 400, 300, NULL, NULL, program, NULL);
    RECT shown, inside;
    GetClientRect(window, &shown);

    ProsceniumRenderer renderer;
    ProsceniumModel model;
    ProsceniumObject robot;
    must(proscenium_create_for_window(PROSCENIUM_WIN32, program, (size_t)window, shown.right, shown.bottom, &renderer));
    must(proscenium_load(renderer, argc > 1 ? argv[1] : "assets/robot.glb", &model));
    must(proscenium_add(renderer, model, &(ProsceniumTransform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}, &robot));
    must(proscenium_tint(renderer, robot, (ProsceniumVec3){0, 0, 1}));
    must(proscenium_play(renderer, robot, "Dance"));
    must(proscenium_camera(renderer, (ProsceniumVec3){1, 1, 3}, (ProsceniumVec3){0, 0.8f, 0}, (ProsceniumVec3){0, 1, 0}, 0.7f));

    while (!is_closed) {
        for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);) {
            DispatchMessageA(&message);
        }
        GetClientRect(window, &inside);
        if (!IsRectEmpty(&inside) && !EqualRect(&inside, &shown)) {
            shown = inside;
            must(proscenium_resize(renderer, shown.right, shown.bottom));
        }
        must(proscenium_frame(renderer, 1 / 60.0f));
    }
    must(proscenium_destroy(renderer));
    DestroyWindow(window);
    return 0;
}
