//! The functions of the header. Their comments are written for C.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::{
    ffi::{c_char, c_void},
    sync::Arc,
};

use glam::{DVec3, Quat};

use super::{
    arguments::{Outcome, given, text, values},
    context::{self, Context, LAST_ERROR, Stage, guard, with},
    types::*,
    window::native_window,
};
use crate::{
    animation::Playback,
    asset::{Light, Shadow, Transform},
    command::Segmentation,
    embed::ObjectId,
    import::{ImportOptions, load_model},
    render::{Renderer, RendererOptions},
};

pub(super) fn add(renderer: u64, out: Option<&mut u64>, add: impl FnOnce(&mut Context) -> Outcome<ObjectId>) -> bool {
    with(renderer, |context| {
        let out = given(out, "out")?;
        *out = packed(add(context)?.0);
        Ok(())
    })
}

/// Why this thread's last failed call failed. The text lasts until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

/// Makes a renderer that draws into memory, lit by a built-in studio.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_create(width: u32, height: u32, out: Option<&mut ProsceniumRenderer>) -> bool {
    guard(|| {
        let out = given(out, "out")?;
        *out = context::open(Renderer::new(&RendererOptions::default())?, (width, height), false);
        Ok(())
    })
}

/// Makes a renderer that presents to a window, which must outlive it. Call this, and `proscenium_destroy`, on the
/// window's thread. With Xlib, call `XInitThreads` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_create_for_window(
    kind: u32,
    display: *mut c_void,
    window: usize,
    width: u32,
    height: u32,
    out: Option<&mut ProsceniumRenderer>,
) -> bool {
    guard(|| {
        // SAFETY: the caller's promise.
        let (out, window) = (given(out, "out")?, unsafe { native_window(kind, display, window) }?);
        *out =
            context::open(Renderer::for_window(Arc::new(window), &RendererOptions::default())?, (width, height), true);
        Ok(())
    })
}

/// Makes one more scene and camera, which draw into memory. The new handle works as any renderer's does, and shares the
/// device, the models and the shaders of the one given. A window must outlive them all.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_create_scene(
    renderer: ProsceniumRenderer,
    width: u32,
    height: u32,
    out: Option<&mut ProsceniumRenderer>,
) -> bool {
    guard(|| {
        let out = given(out, "out")?;
        *out = context::open_beside(renderer, (width, height))?;
        Ok(())
    })
}

/// Frees a renderer with its objects. The device, models and shaders go with the last one that shares them.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_destroy(renderer: ProsceniumRenderer) -> bool {
    guard(|| context::close(renderer))
}

/// Sets the picture's size in pixels.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_resize(renderer: ProsceniumRenderer, width: u32, height: u32) -> bool {
    with(renderer, |context| {
        context.stage.view.size = (width, height).into();
        Ok(())
    })
}

/// Loads a glTF, STL, OBJ, PLY, COLLADA, URDF, LAS or LAZ file. A robot may read meshes and pictures from the packages
/// in any folder above it. The objects of a scan get the origin that puts it at its survey coordinates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_load(
    renderer: ProsceniumRenderer,
    path: *const c_char,
    out: Option<&mut ProsceniumModel>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (out, path) = (given(out, "out")?, unsafe { text(path, "path") }?);
        let options = ImportOptions { finds_packages: true, ..ImportOptions::default() };
        let import = load_model(path, &options)?;
        *out = packed(context.models.insert((import.model, import.origin)));
        Ok(())
    })
}

const STALE_MODEL: &str = "the model handle is null, was unloaded, or belongs to another renderer";

/// Gives up a model's handle. The objects made from it stay.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_unload(renderer: ProsceniumRenderer, model: ProsceniumModel) -> bool {
    with(renderer, |context| {
        context.models.remove(unpacked(model)).ok_or(STALE_MODEL)?;
        context.materials.free_unused();
        Ok(())
    })
}

/// Adds a model to the scene. Its id in pictures is `(uint32_t)*out`, until `proscenium_set_segmentation` gives it another.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    transform: Option<&ProsceniumTransform>,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    add(renderer, out, |context| add_model(context, model, placed(transform)?))
}

pub(super) fn add_model(context: &mut Context, model: ProsceniumModel, place: Transform) -> Outcome<ObjectId> {
    let (model, origin) = context.models.get(unpacked(model)).ok_or(STALE_MODEL)?;
    let object = context.stage.scene.add_model(model, place);
    context.stage.scene.set_segmentation(object, Segmentation { id: packed(object.0) as u32, class_id: 0 })?;
    context.stage.scene.set_origin(object, *origin)?;
    context.stage.clips.insert(object, model.clips.clone());
    Ok(object)
}

/// Adds a line through `count` points, `width` pixels wide.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_add_line(
    renderer: ProsceniumRenderer,
    points: *const ProsceniumVec3,
    count: usize,
    color: ProsceniumVec3,
    width: f32,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    // SAFETY: the caller's promise.
    add(renderer, out, |context| {
        Ok(context.stage.scene.add_line(
            bytemuck::cast_slice(unsafe { values(points, count, "points") }?),
            vector(color),
            width,
        ))
    })
}

/// Replaces a line's points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_line(
    renderer: ProsceniumRenderer,
    line: ProsceniumObject,
    points: *const ProsceniumVec3,
    count: usize,
) -> bool {
    // SAFETY: the caller's promise.
    with(renderer, |context| {
        Ok(context
            .stage
            .scene
            .set_line(object_id(line), bytemuck::cast_slice(unsafe { values(points, count, "points") }?))?)
    })
}

/// Adds a dot, `size` pixels across, at each of `count` points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_add_points(
    renderer: ProsceniumRenderer,
    points: *const ProsceniumVec3,
    count: usize,
    color: ProsceniumVec3,
    size: f32,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    // SAFETY: the caller's promise.
    add(renderer, out, |context| {
        Ok(context.stage.scene.add_points(
            bytemuck::cast_slice(unsafe { values(points, count, "points") }?),
            vector(color),
            size,
        ))
    })
}

/// Adds a light that shines along a direction, and casts shadows.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add_sun(
    renderer: ProsceniumRenderer,
    direction: ProsceniumVec3,
    color: ProsceniumVec3,
    lux: f32,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    let sun = Light::directional(vector(color), lux).with_shadow(Shadow::default());
    add(renderer, out, |context| {
        Ok(context.stage.scene.add_light(sun, Transform::IDENTITY.looking_along(vector(direction))))
    })
}

/// Adds a light at a point.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add_lamp(
    renderer: ProsceniumRenderer,
    position: ProsceniumVec3,
    color: ProsceniumVec3,
    candela: f32,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    add(renderer, out, |context| {
        Ok(context
            .stage
            .scene
            .add_light(Light::point(vector(color), candela), Transform::from_translation(vector(position))))
    })
}

/// Adds a rectangular light, which shines along its -Z and casts shadows.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add_rect_light(
    renderer: ProsceniumRenderer,
    transform: Option<&ProsceniumTransform>,
    width: f32,
    height: f32,
    color: ProsceniumVec3,
    candela: f32,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    add(renderer, out, |context| {
        let light = Light::rect(vector(color), candela, width, height).with_shadow(Shadow::default());
        Ok(context.stage.scene.add_light(light, placed(transform)?))
    })
}

/// Moves an object of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_move(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    transform: Option<&ProsceniumTransform>,
) -> bool {
    with(renderer, |context| Ok(context.stage.scene.set_transform(object_id(object), placed(transform)?)?))
}

/// Holds a model's node or joint at this place in its parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_pose(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    node: *const c_char,
    transform: Option<&ProsceniumTransform>,
) -> bool {
    with(renderer, |Context { stage: Stage { scene, .. }, .. }| {
        // SAFETY: the caller's promise.
        let joint = scene.joint(object_id(object), unsafe { text(node, "node") }?)?;
        Ok(scene.pose(joint, placed(transform)?)?)
    })
}

/// Holds a node or joint turned from its rest by an angle, in radians, about one of its own axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_turn(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    node: *const c_char,
    axis: ProsceniumVec3,
    angle: f32,
) -> bool {
    with(renderer, |Context { stage: Stage { scene, .. }, .. }| {
        // SAFETY: the caller's promise.
        let joint = scene.joint(object_id(object), unsafe { text(node, "node") }?)?;
        let axis = vector(axis).try_normalize().ok_or("the axis is zero, or not finite")?;
        Ok(scene.pose(joint, joint.turned(Quat::from_axis_angle(axis, angle)))?)
    })
}

/// Poses a robot, with a value in radians or metres for each joint that is neither fixed nor a mimic, in the file's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_joints(
    renderer: ProsceniumRenderer,
    robot: ProsceniumObject,
    joints: *const f32,
    count: usize,
) -> bool {
    // SAFETY: the caller's promise.
    with(renderer, |context| {
        Ok(context.stage.scene.set_joints(object_id(robot), unsafe { values(joints, count, "joints") }?)?)
    })
}

/// Loops one of a model's clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_play(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    clip: *const c_char,
) -> bool {
    with(renderer, |Context { stage: Stage { scene, clips, .. }, .. }| {
        // SAFETY: the caller's promise.
        let (animator, name) = (scene.animator(object_id(object))?, unsafe { text(clip, "clip") }?);
        let clip = clips.get(&object_id(object)).into_iter().flatten().find(|clip| clip.name() == name);
        Ok(animator.play(Playback::looping(clip.ok_or_else(|| format!("the model has no clip named {name:?}"))?))?)
    })
}

/// Multiplies an object's colours.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_tint(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    color: ProsceniumVec3,
) -> bool {
    with(renderer, |context| Ok(context.stage.scene.set_tint(object_id(object), vector(color).extend(1.0))?))
}

/// Removes an object of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_remove(renderer: ProsceniumRenderer, object: ProsceniumObject) -> bool {
    with(renderer, |context| {
        context.stage.clips.remove(&object_id(object));
        Ok(context.stage.scene.remove(object_id(object))?)
    })
}

/// Sets the point of the world, in double precision, that an object's transform is measured from. Each coordinate may be
/// up to 1e9.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_origin(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    x: f64,
    y: f64,
    z: f64,
) -> bool {
    with(renderer, |context| Ok(context.stage.scene.set_origin(object_id(object), DVec3::new(x, y, z))?))
}

/// Moves clips, particles and shaders on by this many seconds, sends all changes to the render thread, and draws the
/// window if there is one. An object with a number that is not finite is skipped, and is the error.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_frame(renderer: ProsceniumRenderer, seconds: f32) -> bool {
    with(renderer, |context| {
        let updated = context.update(seconds);
        context.materials.free_unused();
        if context.stage.has_window {
            context.renderer.writer().draw(&context.stage.view)?;
        }
        context.renderer.end_frame()?;
        Ok(updated?)
    })
}

/// Draws the scene as it stands, and waits for its rows of sRGB RGBA, from top to bottom. `size` is the room at `rgba`,
/// in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_pixels(renderer: ProsceniumRenderer, rgba: *mut u8, size: usize) -> bool {
    with(renderer, |context| {
        let needed = context.stage.view.size.as_u64vec2().element_product().saturating_mul(4);
        if rgba.is_null() || (size as u64) < needed {
            return Err(format!("rgba is null, or has room for fewer than {needed} bytes").into());
        }
        context.update(0.0)?;
        let image = context.renderer.read_pixels(&context.stage.view)?;
        // SAFETY: the caller promises `size` bytes, and the picture is no larger.
        unsafe { rgba.copy_from_nonoverlapping(image.rgba.as_ptr(), image.rgba.len()) };
        Ok(())
    })
}

/// Waits for what a pixel shows, counted from the top left. `see_through` says whether glass and blended things count.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_pick(
    renderer: ProsceniumRenderer,
    x: u32,
    y: u32,
    see_through: bool,
    out: Option<&mut ProsceniumHit>,
) -> bool {
    with(renderer, |context| {
        let out = given(out, "out")?;
        context.update(0.0)?;
        let request = context.renderer.writer().pick(&context.stage.view, (x, y), see_through)?;
        let hit = context.renderer.wait_for(request)?.and_then(|hit| {
            let object = packed(context.stage.scene.object_of(hit.proxy)?.0);
            Some(ProsceniumHit {
                object,
                instance: hit.instance.map_or(-1, i64::from),
                position: bytemuck::cast(hit.position),
            })
        });
        *out = hit.unwrap_or_else(bytemuck::Zeroable::zeroed);
        Ok(())
    })
}
