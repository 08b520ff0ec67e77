// Proscenium's C API. Made by cbindgen from src/embed/capi: do not edit.
//
// A function returns whether it succeeded; if not, proscenium_last_error says why. A null pointer, a handle of 0 and a
// stale handle are errors. Any other pointer must be valid for the call, and none is kept. Text is UTF-8.
// Any thread may call; calls on one renderer take turns. Space is right-handed and in metres. Colours are linear.

#ifndef PROSCENIUM_H
#define PROSCENIUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `display` is a `Display*`, and `window` a `Window`.
#define PROSCENIUM_XLIB 1

// `display` is a `wl_display*`, and `window` a `wl_surface*`.
#define PROSCENIUM_WAYLAND 2

// `display` is the `HINSTANCE`, and `window` an `HWND`.
#define PROSCENIUM_WIN32 3

// `display` is not used, and `window` is an `NSView*`.
#define PROSCENIUM_APPKIT 4

// A renderer with one scene and one camera.
typedef uint64_t ProsceniumRenderer;

// A point, a direction or a linear colour.
typedef struct {
  float x;
  float y;
  float z;
} ProsceniumVec3;

// A loaded file.
typedef uint64_t ProsceniumModel;

// The factors of a glTF material.
typedef struct {
  // Linear RGB.
  ProsceniumVec3 color;
  // Below 1, an opaque material is blended.
  float alpha;
  float metallic;
  float roughness;
  // In candela a square metre.
  ProsceniumVec3 emissive;
} ProsceniumMaterial;

// A scale, then a rotation, then a translation.
typedef struct {
  ProsceniumVec3 translation;
  // A quaternion's X, Y, Z and W.
  float rotation[4];
  ProsceniumVec3 scale;
} ProsceniumTransform;

// A model, light, line, point cloud, emitter or decal in the scene.
typedef uint64_t ProsceniumObject;

// What a pixel shows.
typedef struct {
  // 0 if it shows nothing.
  ProsceniumObject object;
  // The number of the instance, segment or point; -1 if the object has none.
  int64_t instance;
  ProsceniumVec3 position;
} ProsceniumHit;

// A shader of yours, with values for its parameters.
typedef uint64_t ProsceniumShader;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a model of one white mesh of triangles, whose mesh and material are both named "0". `normals` and `uvs` may be
// null; `uvs` has two numbers for each vertex. If both texture sides are above 0, it has a white base colour texture.
bool proscenium_create_model(ProsceniumRenderer renderer,
                             const ProsceniumVec3 *positions,
                             const ProsceniumVec3 *normals,
                             const float *uvs,
                             size_t vertex_count,
                             const uint32_t *indices,
                             size_t index_count,
                             uint32_t texture_width,
                             uint32_t texture_height,
                             ProsceniumModel *out);

// Changes the factors of a model's material, in all objects of that model. `material` is its name, or its index as text.
// A material that the model's clips animate does not follow.
bool proscenium_update_material(ProsceniumRenderer renderer,
                                ProsceniumModel model,
                                const char *material,
                                const ProsceniumMaterial *factors);

// Replaces a rectangle of a material's texture with `width * height * 4` bytes of RGBA, in rows from top to bottom.
// `slot` is a name such as "base_color_texture", "normal_texture" or "emissive_texture".
bool proscenium_update_texture(ProsceniumRenderer renderer,
                               ProsceniumModel model,
                               const char *material,
                               const char *slot,
                               uint32_t x,
                               uint32_t y,
                               uint32_t width,
                               uint32_t height,
                               const uint8_t *rgba);

// Replaces the positions and normals of a model's mesh, in all objects of that model. Either may be null, which keeps
// it. `mesh` is its name, or its index as text, and `count` must be its number of vertices.
bool proscenium_update_mesh(ProsceniumRenderer renderer,
                            ProsceniumModel model,
                            const char *mesh,
                            const ProsceniumVec3 *positions,
                            const ProsceniumVec3 *normals,
                            size_t count);

// Adds a particle emitter. Each particle is a model's first mesh, with its first material; a billboard should be a unit
// square that faces +Z. `proscenium_set` says what it does.
bool proscenium_add_emitter(ProsceniumRenderer renderer,
                            ProsceniumModel model,
                            const ProsceniumTransform *transform,
                            ProsceniumObject *out);

// Has an emitter make this many particles at once.
bool proscenium_burst(ProsceniumRenderer renderer, ProsceniumObject emitter, uint32_t count);

// Adds a decal, which projects a model's first material along -Z through a unit cube that the transform places.
bool proscenium_add_decal(ProsceniumRenderer renderer,
                          ProsceniumModel model,
                          const ProsceniumTransform *transform,
                          ProsceniumObject *out);

// Changes a setting of an emitter or a decal, such as "rate" or "color". docs/effects.md lists the names.
bool proscenium_set(ProsceniumRenderer renderer,
                    ProsceniumObject object,
                    const char *name,
                    const double *numbers,
                    size_t count);

// The same for a model's material, in all objects of that model: "alpha_mode" or "depth_fade", for example.
bool proscenium_set_material(ProsceniumRenderer renderer,
                             ProsceniumModel model,
                             const char *material,
                             const char *name,
                             const double *numbers,
                             size_t count);

// The same for the camera: "fog.density" or "sky.sun_direction", for example. A setting turns its feature on, and
// "fog.on" and the like turn it off with 0.
bool proscenium_set_view(ProsceniumRenderer renderer, const char *name, const double *numbers, size_t count);

// Grades the picture with a .cube file, or with null stops that.
bool proscenium_set_color_grading(ProsceniumRenderer renderer, const char *path);

// Why this thread's last failed call failed. The text lasts until its next failure.
const char *proscenium_last_error(void);

// Makes a renderer that draws into memory, lit by a built-in studio.
bool proscenium_create(uint32_t width, uint32_t height, ProsceniumRenderer *out);

// Makes a renderer that presents to a window, which must outlive it. Call this, and `proscenium_destroy`, on the
// window's thread. With Xlib, call `XInitThreads` first.
bool proscenium_create_for_window(uint32_t kind,
                                  void *display,
                                  size_t window,
                                  uint32_t width,
                                  uint32_t height,
                                  ProsceniumRenderer *out);

// Frees a renderer, with its models and objects.
bool proscenium_destroy(ProsceniumRenderer renderer);

// Sets the picture's size in pixels.
bool proscenium_resize(ProsceniumRenderer renderer, uint32_t width, uint32_t height);

// Loads a glTF file.
bool proscenium_load(ProsceniumRenderer renderer, const char *path, ProsceniumModel *out);

// Gives up a model's handle. The objects made from it stay.
bool proscenium_unload(ProsceniumRenderer renderer, ProsceniumModel model);

// Adds a model to the scene.
bool proscenium_add(ProsceniumRenderer renderer,
                    ProsceniumModel model,
                    const ProsceniumTransform *transform,
                    ProsceniumObject *out);

// Adds a line through `count` points, `width` pixels wide.
bool proscenium_add_line(ProsceniumRenderer renderer,
                         const ProsceniumVec3 *points,
                         size_t count,
                         ProsceniumVec3 color,
                         float width,
                         ProsceniumObject *out);

// Replaces a line's points.
bool proscenium_set_line(ProsceniumRenderer renderer,
                         ProsceniumObject line,
                         const ProsceniumVec3 *points,
                         size_t count);

// Adds a dot, `size` pixels across, at each of `count` points.
bool proscenium_add_points(ProsceniumRenderer renderer,
                           const ProsceniumVec3 *points,
                           size_t count,
                           ProsceniumVec3 color,
                           float size,
                           ProsceniumObject *out);

// Adds a light that shines along a direction, and casts shadows.
bool proscenium_add_sun(ProsceniumRenderer renderer,
                        ProsceniumVec3 direction,
                        ProsceniumVec3 color,
                        float lux,
                        ProsceniumObject *out);

// Adds a light at a point.
bool proscenium_add_lamp(ProsceniumRenderer renderer,
                         ProsceniumVec3 position,
                         ProsceniumVec3 color,
                         float candela,
                         ProsceniumObject *out);

// Moves an object of any kind.
bool proscenium_move(ProsceniumRenderer renderer, ProsceniumObject object, const ProsceniumTransform *transform);

// Holds a model's node or joint at this place in its parent.
bool proscenium_pose(ProsceniumRenderer renderer,
                     ProsceniumObject object,
                     const char *node,
                     const ProsceniumTransform *transform);

// Holds a node or joint turned from its rest by an angle, in radians, about one of its own axes.
bool proscenium_turn(ProsceniumRenderer renderer,
                     ProsceniumObject object,
                     const char *node,
                     ProsceniumVec3 axis,
                     float angle);

// Loops one of a model's clips.
bool proscenium_play(ProsceniumRenderer renderer, ProsceniumObject object, const char *clip);

// Multiplies an object's colours.
bool proscenium_tint(ProsceniumRenderer renderer, ProsceniumObject object, ProsceniumVec3 color);

// Removes an object of any kind.
bool proscenium_remove(ProsceniumRenderer renderer, ProsceniumObject object);

// Places the camera. `up` is +Y, or +Z for a Z-up world. `fov` is vertical and in radians; with 0, the lens is
// orthographic, and shows what 45 degrees would at the target.
bool proscenium_camera(ProsceniumRenderer renderer,
                       ProsceniumVec3 eye,
                       ProsceniumVec3 target,
                       ProsceniumVec3 up,
                       float fov);

// Sets the point of the world, in double precision, that an object's transform is measured from. Each coordinate may be
// up to 1e9.
bool proscenium_set_origin(ProsceniumRenderer renderer, ProsceniumObject object, double x, double y, double z);

// Sets the point that the camera's eye and target, and picked positions, are measured from. Keep it near the eye.
bool proscenium_set_camera_origin(ProsceniumRenderer renderer, double x, double y, double z);

// Moves clips, particles and shaders on by this many seconds, sends all changes to the render thread, and draws the
// window if there is one. An object with a number that is not finite is skipped, and is the error.
bool proscenium_frame(ProsceniumRenderer renderer, float seconds);

// Draws the scene as it stands, and waits for its rows of sRGB RGBA, from top to bottom. `size` is the room at `rgba`,
// in bytes.
bool proscenium_pixels(ProsceniumRenderer renderer, uint8_t *rgba, size_t size);

// Waits for what a pixel shows, counted from the top left. `see_through` says whether glass and blended things count.
bool proscenium_pick(ProsceniumRenderer renderer, uint32_t x, uint32_t y, bool see_through, ProsceniumHit *out);

// Checks WGSL, and makes a shader of it, with values of its own for its parameters. Errors start with `name`.
bool proscenium_create_shader(ProsceniumRenderer renderer, const char *name, const char *source, ProsceniumShader *out);

// Replaces a shader's WGSL wherever it is used. Its values stay. After a failure, so does the old WGSL.
bool proscenium_reload_shader(ProsceniumRenderer renderer, ProsceniumShader shader, const char *source);

// Frees a shader. The materials and the camera that used it are drawn without it.
bool proscenium_destroy_shader(ProsceniumRenderer renderer, ProsceniumShader shader);

// Sets a member of a shader's `Params` from as many numbers as its type has.
bool proscenium_set_param(ProsceniumRenderer renderer,
                          ProsceniumShader shader,
                          const char *name,
                          const double *numbers,
                          size_t count);

// Sets a shader's texture from `width * height * 4` bytes of RGBA, in rows from top to bottom.
bool proscenium_set_shader_texture(ProsceniumRenderer renderer,
                                   ProsceniumShader shader,
                                   const char *name,
                                   uint16_t width,
                                   uint16_t height,
                                   const uint8_t *rgba,
                                   bool is_srgb);

// Gives a model's material a shader, in all objects of that model, or with 0 takes it away. `material` is its name, or
// its index as text. If the shader moves vertices, set the material's "max_displacement" too. A material that the model's
// clips animate does not follow.
bool proscenium_use_shader(ProsceniumRenderer renderer,
                           ProsceniumModel model,
                           const char *material,
                           ProsceniumShader shader);

// Replaces the camera's post effects with `count` shaders, in order.
bool proscenium_set_effects(ProsceniumRenderer renderer, const ProsceniumShader *shaders, size_t count);

// Sets what shaders read as `instance_data`, from four numbers for each of `count` instances, from `first` on. A model
// counts as one instance.
bool proscenium_set_instance_data(ProsceniumRenderer renderer,
                                  ProsceniumObject object,
                                  size_t first,
                                  const float *data,
                                  size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PROSCENIUM_H */
