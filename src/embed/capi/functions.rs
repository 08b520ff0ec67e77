//! The functions of the header. Their comments are written for C.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::{
    ffi::{c_char, c_void},
    sync::Arc,
};

use glam::{DVec3, Quat, Vec3};

use super::{
    context::{self, Context, LAST_ERROR, Outcome, given, guard, text, values, with},
    types::*,
    window::native_window,
};
use crate::{
    animation::Playback,
    asset::{Light, Projection, Shadow, Transform},
    command::is_valid_origin,
    embed::{ObjectError, ObjectId, Orbit},
    import::{ImportOptions, load_gltf},
    render::{Renderer, RendererOptions},
};

fn add(renderer: u64, out: Option<&mut u64>, add: impl FnOnce(&mut Context) -> Outcome<ObjectId>) -> bool {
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

/// Frees a renderer, with its models and objects.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_destroy(renderer: ProsceniumRenderer) -> bool {
    guard(|| context::close(renderer))
}

/// Sets the picture's size in pixels.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_resize(renderer: ProsceniumRenderer, width: u32, height: u32) -> bool {
    with(renderer, |context| {
        context.view.size = (width, height).into();
        Ok(())
    })
}

/// Loads a glTF file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_load(
    renderer: ProsceniumRenderer,
    path: *const c_char,
    out: Option<&mut ProsceniumModel>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let (out, path) = (given(out, "out")?, unsafe { text(path, "path") }?);
        *out = packed(context.models.insert(load_gltf(path, &ImportOptions::default())?.model));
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

/// Adds a model to the scene.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_add(
    renderer: ProsceniumRenderer,
    model: ProsceniumModel,
    transform: Option<&ProsceniumTransform>,
    out: Option<&mut ProsceniumObject>,
) -> bool {
    add(renderer, out, |context| {
        let model = context.models.get(unpacked(model)).ok_or(STALE_MODEL)?;
        let object = context.scene.add_model(model, placed(transform)?);
        context.clips.insert(object, model.clips.clone());
        Ok(object)
    })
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
        Ok(context.scene.add_line(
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
        Ok(context.scene.add_points(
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
    add(renderer, out, |context| Ok(context.scene.add_light(sun, Transform::IDENTITY.looking_along(vector(direction)))))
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
        Ok(context.scene.add_light(Light::point(vector(color), candela), Transform::from_translation(vector(position))))
    })
}

/// Moves an object of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_move(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    transform: Option<&ProsceniumTransform>,
) -> bool {
    with(renderer, |context| Ok(context.scene.set_transform(object_id(object), placed(transform)?)?))
}

/// Holds a model's node or joint at this place in its parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_pose(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    node: *const c_char,
    transform: Option<&ProsceniumTransform>,
) -> bool {
    with(renderer, |Context { scene, .. }| {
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
    with(renderer, |Context { scene, .. }| {
        // SAFETY: the caller's promise.
        let joint = scene.joint(object_id(object), unsafe { text(node, "node") }?)?;
        let axis = vector(axis).try_normalize().ok_or("the axis is zero, or not finite")?;
        Ok(scene.pose(joint, joint.turned(Quat::from_axis_angle(axis, angle)))?)
    })
}

/// Loops one of a model's clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_play(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    clip: *const c_char,
) -> bool {
    with(renderer, |Context { scene, clips, .. }| {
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
    with(renderer, |context| Ok(context.scene.set_tint(object_id(object), vector(color).extend(1.0))?))
}

/// Removes an object of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_remove(renderer: ProsceniumRenderer, object: ProsceniumObject) -> bool {
    with(renderer, |context| {
        context.clips.remove(&object_id(object));
        Ok(context.scene.remove(object_id(object))?)
    })
}

/// Places the camera. `up` is +Y, or +Z for a Z-up world. `fov` is vertical and in radians; with 0, the lens is
/// orthographic, and shows what 45 degrees would at the target.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_camera(
    renderer: ProsceniumRenderer,
    eye: ProsceniumVec3,
    target: ProsceniumVec3,
    up: ProsceniumVec3,
    fov: f32,
) -> bool {
    with(renderer, |context| {
        let upright = Quat::from_rotation_arc(Vec3::Y, vector(up).try_normalize().ok_or("up is zero, or not finite")?);
        let offset = upright.inverse() * (vector(eye) - vector(target));
        let back = offset.try_normalize().ok_or("the eye is at the target, or not finite")?;
        if !(0.0..std::f32::consts::PI).contains(&fov) {
            return Err(format!("a field of view of {fov} radians is not from 0 to π").into());
        }
        context.view.projection = if fov > 0.0 {
            Projection::perspective(fov, 1.0)
        } else {
            Projection::Orthographic { height: 1.0, near: 0.0, far: 1.0 }
        };
        let orbit = Orbit::new(vector(target), back.x.atan2(back.z), back.y.clamp(-1.0, 1.0).acos(), offset.length());
        Orbit { upright, ..orbit }.aim(&mut context.view);
        Ok(())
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
    with(renderer, |context| Ok(context.scene.set_origin(object_id(object), DVec3::new(x, y, z))?))
}

/// Sets the point that the camera's eye and target, and picked positions, are measured from. Keep it near the eye.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_camera_origin(renderer: ProsceniumRenderer, x: f64, y: f64, z: f64) -> bool {
    with(renderer, |context| {
        context.view.origin =
            Some(DVec3::new(x, y, z)).filter(|&origin| is_valid_origin(origin)).ok_or(ObjectError::BadOrigin)?;
        Ok(())
    })
}

/// Moves clips, particles and shaders on by this many seconds, sends all changes to the render thread, and draws the
/// window if there is one. An object with a number that is not finite is skipped, and is the error.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_frame(renderer: ProsceniumRenderer, seconds: f32) -> bool {
    with(renderer, |Context { renderer, scene, view, has_window, materials, .. }| {
        let updated = scene.update(renderer.writer(), seconds);
        materials.free_unused();
        if *has_window {
            renderer.writer().draw(view)?;
        }
        renderer.end_frame()?;
        Ok(updated?)
    })
}

/// Draws the scene as it stands, and waits for its rows of sRGB RGBA, from top to bottom. `size` is the room at `rgba`,
/// in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_pixels(renderer: ProsceniumRenderer, rgba: *mut u8, size: usize) -> bool {
    with(renderer, |Context { renderer, scene, view, .. }| {
        let needed = view.size.as_u64vec2().element_product().saturating_mul(4);
        if rgba.is_null() || (size as u64) < needed {
            return Err(format!("rgba is null, or has room for fewer than {needed} bytes").into());
        }
        scene.update(renderer.writer(), 0.0)?;
        let image = renderer.read_pixels(view)?;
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
    with(renderer, |Context { renderer, scene, view, .. }| {
        let out = given(out, "out")?;
        scene.update(renderer.writer(), 0.0)?;
        let request = renderer.writer().pick(view, (x, y), see_through)?;
        let hit = renderer.wait_for(request)?.and_then(|hit| {
            let object = packed(scene.object_of(hit.proxy)?.0);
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
