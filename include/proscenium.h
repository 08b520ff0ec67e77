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

// It removes the side that `vector` points to.
#define PROSCENIUM_CUT_PLANE 0

// It removes all outside a box whose size is `vector`.
#define PROSCENIUM_CUT_BOX 1

// It removes all inside such a box.
#define PROSCENIUM_CUT_HOLE 2

// No gizmo.
#define PROSCENIUM_GIZMO_NONE 0

// Along an axis, or in the plane of two.
#define PROSCENIUM_GIZMO_MOVE 1

// About an axis.
#define PROSCENIUM_GIZMO_TURN 2

// Along an axis, or evenly from the middle.
#define PROSCENIUM_GIZMO_SCALE 3

// With the button up or down.
#define PROSCENIUM_POINTER_MOVED 0

// The main button goes down.
#define PROSCENIUM_POINTER_PRESSED 1

// The same with your key for a selection by rectangle.
#define PROSCENIUM_POINTER_PRESSED_TO_SELECT 2

// The main button goes up.
#define PROSCENIUM_POINTER_RELEASED 3

// For `ProsceniumPart::node`.
#define PROSCENIUM_WHOLE -1

// `display` is a `Display*`, and `window` a `Window`.
#define PROSCENIUM_XLIB 1

// `display` is a `wl_display*`, and `window` a `wl_surface*`.
#define PROSCENIUM_WAYLAND 2

// `display` is the `HINSTANCE`, and `window` an `HWND`.
#define PROSCENIUM_WIN32 3

// `display` is not used, and `window` is an `NSView*`.
#define PROSCENIUM_APPKIT 4

// A renderer with a scene and its camera. `proscenium_create_scene` makes more on the same device.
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

// A model, light, line, point cloud, set of labels, emitter or decal in the scene.
typedef uint64_t ProsceniumObject;

// A value for each point.
typedef struct {
  const char *name;
  const float *values;
} ProsceniumField;

// A colour map over a range of values.
typedef struct {
  // "viridis", "plasma", "inferno", "magma", "cividis", "turbo", "blue-red", "gray" or "categories".
  const char *map;
  float min;
  float max;
} ProsceniumColorScale;

// What a pixel shows.
typedef struct {
  // 0 if it shows nothing.
  ProsceniumObject object;
  // The number of the instance, segment or point; -1 if the object has none.
  int64_t instance;
  ProsceniumVec3 position;
} ProsceniumHit;

// Text at a point. It faces the camera.
typedef struct {
  // Nothing in it is markup.
  const char *text;
  ProsceniumVec3 position;
  ProsceniumVec3 color;
  // Of an em, in pixels. 0 stands for 14.
  float size;
  // Whether the size is in metres instead.
  bool is_in_metres;
  // Whether it is left out while an opaque thing hides its point.
  bool is_occluded;
  // Whether it stays where it overlaps a label that comes before it.
  bool may_overlap;
  // Labels come in order of this, from the greatest, and then from the nearest.
  int32_t priority;
} ProsceniumLabel;

// A model's node with all below it, or a whole object.
typedef struct {
  ProsceniumObject object;
  // Its index in the model's file, or `PROSCENIUM_WHOLE`.
  int32_t node;
} ProsceniumPart;

// How a part is shown. All zeros change nothing.
typedef struct {
  bool is_hidden;
  // Whether `tint` is multiplied into its colours.
  bool is_tinted;
  ProsceniumVec3 tint;
  // Above 0, it is see-through at this opacity, whatever its materials.
  float ghost;
  // A model whose first material takes the place of all the part's own, or 0.
  ProsceniumModel material;
  // Bits by which cuts choose it. With 0 it has those of the node above it, or else 1.
  uint8_t cut_groups;
} ProsceniumStyle;

// A section plane or box.
typedef struct {
  // `PROSCENIUM_CUT_PLANE`, `PROSCENIUM_CUT_BOX` or `PROSCENIUM_CUT_HOLE`.
  uint32_t shape;
  // A point of the plane, or the middle of the box. The camera's origin does not count.
  double position[3];
  ProsceniumVec3 vector;
  // A box's, as a quaternion's X, Y, Z and W. All zeros leave it along the axes.
  float rotation[4];
  // It leaves whole what is only in these groups.
  uint8_t spared_groups;
  // Whether the cut faces of closed meshes are left open.
  bool is_open;
} ProsceniumCut;

// Where a camera or a lidar is.
typedef struct {
  // In the world. The camera's origin does not count.
  double position[3];
  // A quaternion's X, Y, Z and W. A camera looks along its -Z, with +Y up.
  float rotation[4];
  // The partition that it sees besides 0.
  uint32_t partition;
} ProsceniumPose;

// A calibrated camera. Its lens is OpenCV's: in pixels, with (0, 0) at the centre of the top left one.
typedef struct {
  ProsceniumPose pose;
  float fx;
  float fy;
  float cx;
  float cy;
  // k1, k2, p1, p2, k3, k4, k5 and k6.
  float distortion[8];
  // In metres, and above 0.
  float near_plane;
  // It may be `INFINITY`.
  float far_plane;
} ProsceniumCamera;

// Where a camera sees an object.
typedef struct {
  // Its index.
  uint32_t camera;
  uint32_t id;
  uint32_t class_id;
  // The top left pixel of the box around those that show the object.
  uint32_t x;
  uint32_t y;
  uint32_t width;
  uint32_t height;
  // How many pixels show it.
  uint32_t area;
  // Those, as a share of the pixels that would if nothing hid it.
  float visible_fraction;
} ProsceniumBox;

// Room for what sensors measure: each one's picture in turn, in rows from top to bottom. An output that is null is not
// worked out. All but the colour are taken at the pixel's centre, and are zero where nothing is.
typedef struct {
  // How many pixels or rays each of the next six has room for.
  size_t room;
  // Four bytes each: sRGB with straight alpha.
  uint8_t *color;
  // In metres, along a camera's axis or a lidar's ray.
  float *depth;
  uint32_t *id;
  uint32_t *class_id;
  // In the world.
  ProsceniumVec3 *normal;
  // Two numbers each: the pixels moved right and down since the scene's cameras were last read.
  float *flow;
  // One for each id that a camera sees, ordered by camera and id.
  ProsceniumBox *boxes;
  // How many boxes there is room for. The rest are left out.
  size_t box_room;
  // Set to how many there are, which may be more.
  size_t box_count;
} ProsceniumImages;

// A shader of yours, with values for its parameters.
typedef uint64_t ProsceniumShader;

// What a pixel shows, down to its node.
typedef struct {
  ProsceniumPart part;
  // The number of the instance or point; -1 if the part has none.
  int64_t instance;
  // In the world. The camera's origin does not count.
  double position[3];
} ProsceniumPartHit;

// Hits that last until the renderer's next call that gives any.
typedef struct {
  const ProsceniumPartHit *hits;
  size_t count;
} ProsceniumHits;

// What `proscenium_pointer` has done.
typedef struct {
  // Whether a tool has this drag, so that it is not to move your camera.
  bool is_taken;
  // Whether a click or a rectangle has ended. `selected` has what it hit, if anything.
  bool has_selected;
  ProsceniumHits selected;
  // Where the camera is, from its origin. A click on the axis cube moves it.
  ProsceniumVec3 eye;
  // The ruler's length, or NaN until it has both ends.
  double length;
} ProsceniumPointerResult;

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

// Adds a model at each of `count` places, as `proscenium_add` would, and writes their handles to `out`.
bool proscenium_add_many(ProsceniumRenderer renderer,
                         ProsceniumModel model,
                         const ProsceniumTransform *transforms,
                         size_t count,
                         ProsceniumObject *out);

// Moves each of `count` objects to its transform. If the call fails, none has moved.
bool proscenium_move_many(ProsceniumRenderer renderer,
                          const ProsceniumObject *objects,
                          const ProsceniumTransform *transforms,
                          size_t count);

// Places the camera. `up` is +Y, or +Z for a Z-up world. `fov` is vertical and in radians; with 0, the lens is
// orthographic, and shows what 45 degrees would at the target.
//
// It suits an orbit around a model: nothing nearer than a hundredth of the target's distance is drawn, and the
// environment is turned to `up`. `proscenium_look_at` does neither.
bool proscenium_camera(ProsceniumRenderer renderer,
                       ProsceniumVec3 eye,
                       ProsceniumVec3 target,
                       ProsceniumVec3 up,
                       float fov);

// Places the camera, and changes nothing else. `up` is the picture's, and may be any direction across the line of sight.
// `fov` is vertical and in radians. What is from `near_plane` to `far_plane` metres away is drawn; the far one may be
// `INFINITY`.
bool proscenium_look_at(ProsceniumRenderer renderer,
                        ProsceniumVec3 eye,
                        ProsceniumVec3 target,
                        ProsceniumVec3 up,
                        float fov,
                        float near_plane,
                        float far_plane);

// Sets the point that the camera's eye and target, and picked positions, are measured from. Keep it near the eye.
bool proscenium_set_camera_origin(ProsceniumRenderer renderer, double x, double y, double z);

// Shows all that is in the scene from "front", "back", "left", "right", "top", "bottom" or "isometric". `up` is as for
// `proscenium_camera`. The lens stays, and the camera's origin becomes that of the first model or cloud.
bool proscenium_look_from(ProsceniumRenderer renderer, const char *side, ProsceniumVec3 up);

// Adds a point cloud with levels of detail, which has no points yet. `proscenium_set` gives their size.
bool proscenium_add_point_cloud(ProsceniumRenderer renderer, ProsceniumObject *out);

// Adds `count` points to a cloud, measured from its origin. `rgb` is null, or has three bytes of sRGB for each.
bool proscenium_append_points(ProsceniumRenderer renderer,
                              ProsceniumObject cloud,
                              const ProsceniumVec3 *positions,
                              const uint8_t *rgb,
                              size_t count,
                              const ProsceniumField *fields,
                              size_t field_count);

// Gives a model's object a value for each vertex, through all its meshes in turn, or one value for the whole.
bool proscenium_set_field(ProsceniumRenderer renderer, ProsceniumObject object, const float *field, size_t count);

// Colours an object by its values, or with a null `scale` by its own colours again. For a cloud, `field` is "x", "y", "z"
// or the name of one of its own; for the values of `proscenium_set_field`, it is null.
bool proscenium_color_by(ProsceniumRenderer renderer,
                         ProsceniumObject object,
                         const char *field,
                         const ProsceniumColorScale *scale);

// Shows the key to a scale in the bottom right corner, or with a null `scale` hides it.
bool proscenium_set_legend(ProsceniumRenderer renderer, const char *title, const ProsceniumColorScale *scale);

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

// Changes a setting of an emitter, a decal or a point cloud, such as "rate" or "pixels". docs/effects.md lists the names.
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

// The same for the view: "exposure", "background", "fog.density" or "sky.sun_direction", for example. A setting turns its
// feature on, and "fog.on" and the like turn it off with 0.
bool proscenium_set_view(ProsceniumRenderer renderer,
                         const char *name,
                         const double *numbers,
                         size_t count);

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

// Makes one more scene and camera, which draw into memory. The new handle works as any renderer's does, and shares the
// device, the models and the shaders of the one given. A window must outlive them all.
bool proscenium_create_scene(ProsceniumRenderer renderer, uint32_t width, uint32_t height, ProsceniumRenderer *out);

// Frees a renderer with its objects. The device, models and shaders go with the last one that shares them.
bool proscenium_destroy(ProsceniumRenderer renderer);

// Sets the picture's size in pixels.
bool proscenium_resize(ProsceniumRenderer renderer, uint32_t width, uint32_t height);

// Loads a glTF, STL, OBJ, PLY, COLLADA, URDF, LAS or LAZ file. A robot may read meshes and pictures from the packages
// in any folder above it. The objects of a scan get the origin that puts it at its survey coordinates.
bool proscenium_load(ProsceniumRenderer renderer, const char *path, ProsceniumModel *out);

// Gives up a model's handle. The objects made from it stay.
bool proscenium_unload(ProsceniumRenderer renderer, ProsceniumModel model);

// Adds a model to the scene. Its id in pictures is `(uint32_t)*out`, until `proscenium_set_segmentation` gives it another.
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

// Adds a rectangular light, which shines along its -Z and casts shadows.
bool proscenium_add_rect_light(ProsceniumRenderer renderer,
                               const ProsceniumTransform *transform,
                               float width,
                               float height,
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

// Poses a robot, with a value in radians or metres for each joint that is neither fixed nor a mimic, in the file's order.
bool proscenium_set_joints(ProsceniumRenderer renderer,
                           ProsceniumObject robot,
                           const float *joints,
                           size_t count);

// Loops one of a model's clips.
bool proscenium_play(ProsceniumRenderer renderer, ProsceniumObject object, const char *clip);

// Multiplies an object's colours.
bool proscenium_tint(ProsceniumRenderer renderer, ProsceniumObject object, ProsceniumVec3 color);

// Removes an object of any kind.
bool proscenium_remove(ProsceniumRenderer renderer, ProsceniumObject object);

// Sets the point of the world, in double precision, that an object's transform is measured from. Each coordinate may be
// up to 1e9.
bool proscenium_set_origin(ProsceniumRenderer renderer, ProsceniumObject object, double x, double y, double z);

// Moves clips, particles and shaders on by this many seconds, sends all changes to the render thread, and draws the
// window if there is one. An object with a number that is not finite is skipped, and is the error.
bool proscenium_frame(ProsceniumRenderer renderer, float seconds);

// Draws the scene as it stands, and waits for its rows of sRGB RGBA, from top to bottom. `size` is the room at `rgba`,
// in bytes.
bool proscenium_pixels(ProsceniumRenderer renderer, uint8_t *rgba, size_t size);

// Waits for what a pixel shows, counted from the top left. `see_through` says whether glass and blended things count.
bool proscenium_pick(ProsceniumRenderer renderer, uint32_t x, uint32_t y, bool see_through, ProsceniumHit *out);

// Has later text use a TrueType or OpenType file. What it lacks comes from the fonts before it, and last from the built-in
// one, which has Latin, Greek and Cyrillic.
bool proscenium_add_font(ProsceniumRenderer renderer,
                         const char *path);

// Adds a set of `count` labels.
bool proscenium_add_labels(ProsceniumRenderer renderer,
                           const ProsceniumLabel *labels,
                           size_t count,
                           ProsceniumObject *out);

// Replaces all the labels of a set.
bool proscenium_set_labels(ProsceniumRenderer renderer,
                           ProsceniumObject object,
                           const ProsceniumLabel *labels,
                           size_t count);

// Finds a model's first node of this name.
bool proscenium_find_part(ProsceniumRenderer renderer, ProsceniumObject object, const char *name, ProsceniumPart *out);

// Gives a node's name, which lasts until this is next called for the renderer. It fails past a model's last node.
bool proscenium_part_name(ProsceniumRenderer renderer, ProsceniumPart part, const char **out);

// Hides, tints, restyles or ghosts a part. Other objects of the same model are not touched.
bool proscenium_set_style(ProsceniumRenderer renderer, ProsceniumPart part, const ProsceniumStyle *style);

// Draws an outline around `count` parts, in place of the last ones.
bool proscenium_outline(ProsceniumRenderer renderer, const ProsceniumPart *parts, size_t count);

// Moves each of a model's meshes away from its middle, by this many times its distance. 0 puts them back.
bool proscenium_explode(ProsceniumRenderer renderer, ProsceniumObject object, float amount);

// Replaces the view's cuts with up to 8 others.
bool proscenium_set_cuts(ProsceniumRenderer renderer, const ProsceniumCut *cuts, size_t count);

// Sets the id and the class that sensors report of an object.
bool proscenium_set_segmentation(ProsceniumRenderer renderer, ProsceniumObject object, uint32_t id, uint32_t class_id);

// Moves an object or a light to a partition. All cameras see partition 0, and only those that name it see another. So one
// scene holds many copies of an environment in one place.
bool proscenium_set_partition(ProsceniumRenderer renderer,
                              ProsceniumObject object,
                              uint32_t partition);

// Draws the scene as it stands from `count` cameras, in one submission, and waits for their pictures. Each has the
// renderer's size and its view's settings.
bool proscenium_read_cameras(ProsceniumRenderer renderer,
                             const ProsceniumCamera *cameras,
                             size_t count,
                             ProsceniumImages *images);

// Measures `ray_count` rays from each of `count` poses, and waits for their ranges, ids and normals. The directions are
// in the lidar's space. An edge is placed to within half the `resolution`, which is in radians.
bool proscenium_scan(ProsceniumRenderer renderer,
                     const ProsceniumVec3 *directions,
                     size_t ray_count,
                     float min_range,
                     float max_range,
                     float resolution,
                     const ProsceniumPose *poses,
                     size_t count,
                     ProsceniumImages *images);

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

// Waits for one hit on each part, instance and point that is seen between two pixels, both included. Give a pixel twice to
// pick. `see_through` is as for `proscenium_pick`.
bool proscenium_select(ProsceniumRenderer renderer,
                       uint32_t x0,
                       uint32_t y0,
                       uint32_t x1,
                       uint32_t y1,
                       bool see_through,
                       ProsceniumHits *out);

// Shows or hides the axis cube and the ruler, which takes the clicks while it is there. `scale` is the pixels in a point of
// the screen, such as 1 or 2.
bool proscenium_set_tools(ProsceniumRenderer renderer,
                          bool axis_cube,
                          bool ruler,
                          float scale);

// Puts handles on a part, which then follows their drags. With `PROSCENIUM_GIZMO_NONE`, the part is not looked at.
bool proscenium_set_gizmo(ProsceniumRenderer renderer, ProsceniumPart part, uint32_t mode);

// Gives the tools an event of the pointer, at a pixel from the top left. The end of a click or a rectangle waits for its hits.
bool proscenium_pointer(ProsceniumRenderer renderer,
                        uint32_t event,
                        float x,
                        float y,
                        ProsceniumPointerResult *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PROSCENIUM_H */
