//! The header's functions that place a renderer's own camera.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::{
    f32::consts::{FRAC_PI_4, PI},
    ffi::c_char,
};

use glam::{DVec3, Quat, Vec3};

use super::{
    arguments::{Outcome, named, text},
    context::{Context, Stage, with},
    types::*,
};
use crate::{
    asset::{Projection, Transform},
    command::is_valid_origin,
    embed::{ObjectError, Orbit, Side},
};

fn upright(up: ProsceniumVec3) -> Outcome<Quat> {
    Ok(Quat::from_rotation_arc(Vec3::Y, vector(up).try_normalize().ok_or("up is zero, or not finite")?))
}

/// Places the camera. `up` is +Y, or +Z for a Z-up world. `fov` is vertical and in radians; with 0, the lens is
/// orthographic, and shows what 45 degrees would at the target.
///
/// It suits an orbit around a model: nothing nearer than a hundredth of the target's distance is drawn, and the
/// environment is turned to `up`. `proscenium_look_at` does neither.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_camera(
    renderer: ProsceniumRenderer,
    eye: ProsceniumVec3,
    target: ProsceniumVec3,
    up: ProsceniumVec3,
    fov: f32,
) -> bool {
    with(renderer, |context| {
        let upright = upright(up)?;
        let offset = upright.inverse() * (vector(eye) - vector(target));
        let back = offset.try_normalize().ok_or("the eye is at the target, or not finite")?;
        if !(0.0..PI).contains(&fov) {
            return Err(format!("a field of view of {fov} radians is not from 0 to π").into());
        }
        context.stage.view.projection = if fov > 0.0 {
            Projection::perspective(fov, 1.0)
        } else {
            Projection::Orthographic { height: 1.0, near: 0.0, far: 1.0 }
        };
        let orbit = Orbit::new(vector(target), back.x.atan2(back.z), back.y.clamp(-1.0, 1.0).acos(), offset.length());
        context.stage.orbit = Orbit { upright, ..orbit };
        context.stage.orbit.aim(&mut context.stage.view);
        Ok(())
    })
}

/// Places the camera, and changes nothing else. `up` is the picture's, and may be any direction across the line of sight.
/// `fov` is vertical and in radians. What is from `near_plane` to `far_plane` metres away is drawn; the far one may be
/// `INFINITY`.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_look_at(
    renderer: ProsceniumRenderer,
    eye: ProsceniumVec3,
    target: ProsceniumVec3,
    up: ProsceniumVec3,
    fov: f32,
    near_plane: f32,
    far_plane: f32,
) -> bool {
    with(renderer, |context| {
        let forward =
            (vector(target) - vector(eye)).try_normalize().ok_or("the eye is at the target, or not finite")?;
        forward.cross(vector(up)).try_normalize().ok_or("up is zero, along the line of sight, or not finite")?;
        let projection = Projection::Perspective { vertical_fov: fov, near: near_plane, far: far_plane };
        if !projection.is_valid() {
            return Err("fov must be between 0 and π, near_plane above 0, and far_plane above that".into());
        }
        let rotation = glam::camera::rh::view::look_to_quat(forward, vector(up).normalize()).inverse();
        context.stage.view.world_from_view = Transform::from_translation(vector(eye)).with_rotation(rotation).into();
        context.stage.view.projection = projection;
        (context.stage.orbit.target, context.stage.orbit.radius) =
            (vector(target), vector(eye).distance(vector(target)));
        Ok(())
    })
}

/// Sets the point that the camera's eye and target, and picked positions, are measured from. Keep it near the eye.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_camera_origin(renderer: ProsceniumRenderer, x: f64, y: f64, z: f64) -> bool {
    with(renderer, |context| {
        context.stage.view.origin =
            Some(DVec3::new(x, y, z)).filter(|&origin| is_valid_origin(origin)).ok_or(ObjectError::BadOrigin)?;
        Ok(())
    })
}

/// Shows all that is in the scene from "front", "back", "left", "right", "top", "bottom" or "isometric". `up` is as for
/// `proscenium_camera`. The lens stays, and the camera's origin becomes that of the first model or cloud.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_look_from(
    renderer: ProsceniumRenderer,
    side: *const c_char,
    up: ProsceniumVec3,
) -> bool {
    with(renderer, |Context { stage: Stage { scene, view, orbit, .. }, .. }| {
        // SAFETY: the caller's promise.
        let side = named("side", Side::ALL, unsafe { text(side, "side") }?)?;
        (orbit.upright, view.origin) = (upright(up)?, scene.framed_view(view.size).origin);
        let bounds = scene.bounds_from(view.origin);
        let fov =
            if let Projection::Perspective { vertical_fov, .. } = view.projection { vertical_fov } else { FRAC_PI_4 };
        orbit.target = bounds.center();
        orbit.look_from(side);
        orbit.fit(bounds, fov, view.size.x as f32 / view.size.y.max(1) as f32);
        orbit.aim(view);
        Ok(())
    })
}
