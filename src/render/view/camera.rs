use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3A, Mat4, Quat, UVec2, Vec2, Vec3, Vec3A, Vec4};

use crate::{
    asset::{ImagePlane, Projection, Transform},
    command::{Background, DebugView, Fog, Transparency, View},
    render::{
        Culling,
        cull::CullView,
        device::Caps,
        geometry::{Frustum, Origin},
    },
};

/// Twin of `Fog` in `shaders/common/view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FogUniform {
    color: Vec3,
    log_density: f32,
    to_sun: Vec3,
    start: f32,
    sunlight: Vec3,
    falloff: f32,
}

impl FogUniform {
    /// `sun` is the direction towards it, and its illuminance.
    pub fn new(fog: &Fog, camera: &Camera, up: Vec3, sun: Option<(Vec3, Vec3)>) -> Self {
        let (to_sun, lux) = sun.unwrap_or_default();
        let eye_height =
            (DVec3::from(camera.origin()) + camera.eye().as_dvec3()).dot(up.into()) - f64::from(fog.height);
        let log_density = fog.density.max(1e-30).ln() - eye_height as f32 / fog.thickness;
        Self {
            color: fog.color,
            log_density,
            to_sun,
            start: fog.start,
            sunlight: lux * fog.sun_glow,
            falloff: fog.thickness.recip(),
        }
    }
}

/// Twin of `Camera` in `shaders/common/view.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CameraUniform {
    clip_from_relative: Mat4,
    position: Vec3,
    perspective: f32,
    forward: Vec3,
    is_this_pass: f32,
}

/// Twin of `View` in `shaders/common/view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ViewUniform {
    pub clip_from_relative: Mat4,
    pub eye: Vec3,
    exposure: f32,
    pub forward: Vec3,
    pub perspective: f32,
    right: Vec3,
    environment_scale: f32,
    up: Vec3,
    padding_after_up: f32,
    ambient: Vec3,
    occlusion_radius: f32,
    pub backdrop: Vec4,
    environment_from_world: Quat,
    pub size: Vec2,
    pub supersampling: f32,
    is_background_clear: f32,
    pub origin: Origin,
    pub fog: FogUniform,
    pub camera: CameraUniform,
    sun_direction: Vec3,
    pub time: f32,
    sun_illuminance: Vec3,
    pub top: f32,
    center: Vec3,
    pub seconds_since_last_read: f32,
    pub previous_clip_from_relative: Mat4,
    pub to_only_light: Vec3,
    pub least_range: f32,
    pub only_light: Vec3,
    padding: f32,
}

impl ViewUniform {
    /// Shifts what is drawn by this many pixels, right and down.
    pub fn shift(&mut self, pixels: Vec2) {
        let in_clip_space = pixels * Vec2::new(2.0, -2.0) / self.size;
        self.clip_from_relative = Mat4::from_translation(in_clip_space.extend(0.0)) * self.clip_from_relative;
    }
}

// Each tile's is bound at a dynamic offset, which every device allows at multiples of 256.
const _: () = assert!(size_of::<ViewUniform>() == 512);

/// Where a camera is, its lens, and the partition that it sees.
#[derive(Clone, Copy, PartialEq)]
pub struct Viewpoint {
    pub origin: DVec3,
    /// Measured from the origin.
    pub eye: Vec3A,
    pub rotation: Quat,
    pub projection: Projection,
    pub partition: u32,
}

impl Viewpoint {
    pub fn of(view: &View) -> Self {
        let (eye, rotation) = (view.world_from_view.translation, Transform::from(view.world_from_view).rotation);
        Self { origin: view.origin, eye, rotation, projection: view.projection, partition: view.partition }
    }

    /// Makes it a view's own.
    pub fn aim(&self, view: &mut View) {
        view.world_from_view = glam::Affine3A::from_rotation_translation(self.rotation, self.eye.into());
        (view.origin, view.projection, view.partition) = (self.origin, self.projection, self.partition);
    }

    fn clip_from_relative(&self, size: UVec2) -> Mat4 {
        let (ImagePlane { center, half_extent }, (near, far)) =
            (self.projection.image_plane(size), self.projection.near_and_far());
        let lens = if self.projection.has_perspective() { perspective } else { orthographic };
        Mat4::from_translation((-center / half_extent).extend(0.0))
            * lens(half_extent, near, far)
            * Mat4::from_mat3a(Mat3A::from_quat(self.rotation).transpose())
    }

    /// Its projection of points in another viewpoint's relative space.
    pub fn clip_from_relative_to(&self, other: &Self, size: UVec2) -> Mat4 {
        self.clip_from_relative(size) * Mat4::from_translation(self.offset_to(other))
    }

    /// The plane that gives its view depth of points in that space.
    pub fn depth_from_relative_to(&self, other: &Self) -> Vec4 {
        let forward = self.rotation * Vec3::NEG_Z;
        forward.extend(forward.dot(self.offset_to(other)))
    }

    /// From its eye to another's.
    pub fn offset_to(&self, other: &Self) -> Vec3 {
        (other.origin - self.origin + (other.eye - self.eye).as_dvec3()).as_vec3()
    }
}

/// A view's camera matrices and frustum. "Relative" space is the world moved so that the eye is at its origin.
pub struct Camera {
    pub cull: CullView,
    pub relative_from_view: Mat3A,
    /// Half the width and height seen, at a depth of 1 if the lens has perspective.
    pub half_extent: Vec2,
    /// The middle of what is seen, measured from the axis in the same way.
    pub center: Vec2,
    pub near: f32,
    pub far: f32,
    pub supersampling: u32,
    culls: bool,
}

impl Camera {
    /// `stroke_width` is that of the scene's widest.
    pub fn new(view: &View, caps: &Caps, stroke_width: f32) -> Self {
        Self::at(&Viewpoint::of(view), view, caps, stroke_width)
    }

    /// With this in place of the view's own.
    pub fn at(viewpoint: &Viewpoint, view: &View, caps: &Caps, stroke_width: f32) -> Self {
        // Past 4 the picture hardly improves, and memory grows with the square.
        let supersampling = view.supersampling.min(caps.texture_size / view.size.max_element()).clamp(1, 4);
        let size: UVec2 = view.size * supersampling;
        let relative_from_view = Mat3A::from_quat(viewpoint.rotation);
        let (near, far) = viewpoint.projection.near_and_far();
        let (ImagePlane { center, half_extent }, has_perspective) =
            (viewpoint.projection.image_plane(view.size), viewpoint.projection.has_perspective());
        let clip_from_relative = viewpoint.clip_from_relative(view.size);
        let cull = CullView {
            origin: Some(Origin::from(viewpoint.origin)).filter(|origin| !origin.is_zero()),
            frustum: Frustum::everything(viewpoint.eye),
            clip_from_relative,
            size,
            forward: -relative_from_view.z_axis,
            lod_scale: (view.lod_scale / half_extent.max_element()).min(1e20),
            has_perspective,
            layers: view.layers,
            partition: viewpoint.partition,
            margin: stroke_width / 2.0 * supersampling as f32,
            sorts_all: sorts_all(view, caps),
            is_shadow: false,
            has_partial_casters: false,
            is_tallied: true,
            drops_unseen: false,
        };
        let mut camera = Self {
            cull,
            relative_from_view,
            half_extent,
            center,
            near,
            far,
            supersampling,
            culls: caps.culling != Culling::Off,
        };
        camera.crop(UVec2::ZERO, size);
        camera
    }

    /// The camera that a view culls with, if that is not its own.
    pub fn frozen(view: &View, caps: &Caps, stroke_width: f32) -> Option<Self> {
        Some(Self::new(&View { world_from_view: view.culled_from?, ..view.clone() }, caps, stroke_width))
    }

    /// Narrows it to a rectangle of its pixels.
    pub fn crop(&mut self, origin: UVec2, size: UVec2) {
        let (whole, part) = (self.cull.size.as_vec2(), size.as_vec2());
        let shift = (whole - part - origin.as_vec2() * 2.0) / part * Vec2::new(1.0, -1.0);
        let zoom = Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale((whole / part).extend(1.0));
        (self.cull.clip_from_relative, self.cull.size) = (zoom * self.cull.clip_from_relative, size);
        let widening = Mat4::from_scale((part / (part + self.cull.margin * 2.0)).extend(1.0));
        self.cull.frustum = self.frustum(self.eye(), &(widening * self.cull.clip_from_relative));
    }

    pub fn origin(&self) -> Origin {
        self.cull.origin.unwrap_or_default()
    }

    /// Measured from the origin.
    pub fn eye(&self) -> Vec3A {
        self.cull.frustum.eye
    }

    /// The culling frustum of a pass with this projection.
    fn frustum(&self, eye: Vec3A, clip_from_relative: &Mat4) -> Frustum {
        if self.culls { Frustum::new(eye, clip_from_relative) } else { Frustum::everything(eye) }
    }

    /// The cull view of a pass that draws shadow casters.
    pub fn caster_view(&self, eye: Vec3A, clip_from_relative: Mat4) -> CullView {
        CullView {
            frustum: self.frustum(eye, &clip_from_relative),
            clip_from_relative,
            sorts_all: false,
            is_shadow: true,
            margin: 0.0,
            is_tallied: false,
            ..self.cull
        }
    }

    /// For users' shaders in a pass that has another lens, whose eye is here.
    pub fn seen_from(&self, origin: Origin, eye: Vec3A) -> CameraUniform {
        let between_origins = DVec3::from(self.origin()) - DVec3::from(origin);
        CameraUniform {
            clip_from_relative: self.cull.clip_from_relative,
            position: between_origins.as_vec3() + Vec3::from(self.eye() - eye),
            perspective: self.cull.has_perspective.into(),
            forward: self.cull.forward.into(),
            is_this_pass: 0.0,
        }
    }

    pub fn uniform(&self, view: &View, environment_scale: f32) -> ViewUniform {
        let sun = view.environment.as_ref().and_then(|environment| environment.sun());
        ViewUniform {
            clip_from_relative: self.cull.clip_from_relative,
            eye: self.eye().into(),
            exposure: view.exposure,
            forward: self.cull.forward.into(),
            perspective: self.cull.has_perspective.into(),
            right: (self.relative_from_view.x_axis * self.half_extent.x).into(),
            environment_scale,
            up: (self.relative_from_view.y_axis * self.half_extent.y).into(),
            padding_after_up: 0.0,
            ambient: view.ambient,
            occlusion_radius: view.ambient_occlusion,
            backdrop: backdrop(view),
            environment_from_world: view.environment_rotation.inverse(),
            size: self.cull.size.as_vec2(),
            supersampling: self.supersampling as f32,
            is_background_clear: (view.background == Background::Transparent).into(),
            origin: self.origin(),
            fog: FogUniform::zeroed(),
            camera: CameraUniform { is_this_pass: 1.0, ..self.seen_from(self.origin(), self.eye()) },
            sun_direction: sun.map_or(Vec3::Y, |sun| sun.direction),
            time: view.time.unwrap_or(0.0),
            sun_illuminance: sun.map_or(Vec3::ZERO, |sun| sun.illuminance),
            top: 0.0,
            center: (self.relative_from_view * self.center.extend(-1.0).to_vec3a()).into(),
            seconds_since_last_read: 0.0,
            previous_clip_from_relative: self.cull.clip_from_relative,
            to_only_light: Vec3::Y,
            least_range: 0.0,
            only_light: Vec3::ZERO,
            padding: 0.0,
        }
    }
}

/// Whether a view goes without order-independent transparency.
fn sorts_all(view: &View, caps: &Caps) -> bool {
    let is_debug_view = view.debug.is_some_and(|debug| debug != DebugView::Bounds);
    view.transparency == Transparency::Sorted || is_debug_view || !(caps.has_independent_blend && caps.has_compute)
}

/// Linear and premultiplied.
pub fn backdrop(view: &View) -> Vec4 {
    if let Background::Color(color) = view.background { color.extend(1.0) } else { Vec4::ZERO }
}

/// With reversed depth. `far` may be infinite.
pub fn perspective(half_extent: Vec2, near: f32, far: f32) -> Mat4 {
    let slope = near / (far - near);
    Mat4::from_cols(
        Vec4::X / half_extent.x,
        Vec4::Y / half_extent.y,
        Vec4::new(0.0, 0.0, slope, -1.0),
        Vec4::Z * near * (1.0 + slope),
    )
}

/// With reversed depth.
pub fn orthographic(Vec2 { x, y }: Vec2, near: f32, far: f32) -> Mat4 {
    glam::camera::rh::proj::directx::orthographic(-x, x, -y, y, far, near)
}
