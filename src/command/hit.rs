use glam::{DVec3, UVec2, Vec3};

use super::{ProxyId, View};

/// What a pixel showed. Its proxy may have been removed since; the handle is then stale, and never another's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The nearest proxy there.
    pub proxy: ProxyId,
    /// Which of its instances, if it has any.
    pub instance: Option<u32>,
    /// The point that was hit, measured from the [view's origin](View::origin).
    pub position: Vec3,
    /// That point's distance along the camera's axis.
    pub depth: f32,
    /// That point in the world, with the view's origin added.
    pub precise_position: DVec3,
}

/// What each pixel of a view showed, and at what depth.
#[derive(Clone)]
pub struct IdImage {
    pub(crate) view: View,
    pub(crate) region: Region,
    /// One more than an index in `owners`, or 0; then the depth's bits.
    pub(crate) pixels: Vec<[u32; 2]>,
    pub(crate) owners: Vec<(ProxyId, Option<u32>)>,
}

impl IdImage {
    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.region.size
    }

    /// At a pixel, counted from the top left. `None` if it showed nothing.
    pub fn hit(&self, pixel: impl Into<UVec2>) -> Option<Hit> {
        let pixel = pixel.into();
        let at = pixel.checked_sub(self.region.origin).filter(|at| at.cmplt(self.region.size).all())?;
        let [id, depth] = self.pixels[(at.y * self.region.size.x + at.x) as usize];
        let (&(proxy, instance), depth) = (self.owners.get(id.checked_sub(1)? as usize)?, f32::from_bits(depth));
        let position = self.view.unproject(pixel.as_vec2() + 0.5, depth);
        Some(Hit { proxy, instance, position, depth, precise_position: self.view.origin + position.as_dvec3() })
    }

    /// Each pixel's [`Hit::depth`], in rows from top to bottom; infinity where there is nothing.
    pub fn depths(&self) -> impl Iterator<Item = f32> {
        self.pixels.iter().map(|&[id, depth]| if id == 0 { f32::INFINITY } else { f32::from_bits(depth) })
    }
}

impl std::fmt::Debug for IdImage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "IdImage({}x{})", self.region.size.x, self.region.size.y)
    }
}

/// The pixels of a view that are searched, and for what.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub origin: UVec2,
    pub size: UVec2,
    pub has_see_through: bool,
}
