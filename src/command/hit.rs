use std::sync::Arc;

use glam::{Affine3A, DVec3, UVec2, Vec3};
use rustc_hash::FxHashSet;

use super::{ProxyId, View};
use crate::asset::Points;

/// What a pixel showed. Its proxy may have been removed since; the handle is then stale, and never another's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The nearest proxy there.
    pub proxy: ProxyId,
    /// Which of its instances or points, if it has any.
    pub instance: Option<u32>,
    /// The point that was hit, measured from the [view's origin](View::origin). Of a cloud, it is that point's own.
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
    pub(crate) point_pages: Vec<PointPage>,
}

/// The points that are uploaded and drawn together. Twin of the constant in `shaders/points/draw.wgsl`.
pub(crate) const PAGE_POINTS: u32 = 128;

/// A page of points that a view drew. A point's id is its place among all those pages, after [`Self::FIRST_ID`].
#[derive(Clone)]
pub(crate) struct PointPage {
    pub proxy: ProxyId,
    pub points: Arc<Points>,
    /// How many the cloud had before those.
    pub first_number: u32,
    pub leaf: u32,
    /// Where it starts in their lists.
    pub start: u32,
    /// To the space of the view's origin.
    pub transform: Affine3A,
}

impl PointPage {
    pub const FIRST_ID: u32 = 1 << 31;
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
        let depth = f32::from_bits(depth);
        let (proxy, instance, position) = match id.checked_sub(PointPage::FIRST_ID) {
            Some(drawn) => {
                let page = self.point_pages.get((drawn / PAGE_POINTS) as usize)?;
                let point = (page.start + drawn % PAGE_POINTS) as usize;
                let number = page.first_number.wrapping_add(*page.points.parts.numbers.get(point)?);
                (
                    page.proxy,
                    Some(number),
                    page.transform.transform_point3(page.points.position(page.leaf as usize, point)),
                )
            }
            None => {
                let &(proxy, instance) = self.owners.get(id.checked_sub(1)? as usize)?;
                (proxy, instance, self.view.unproject(pixel.as_vec2() + 0.5, depth))
            }
        };
        Some(Hit { proxy, instance, position, depth, precise_position: self.view.origin + position.as_dvec3() })
    }

    /// One hit on each mesh, instance and point that it shows: what a rectangle selects.
    pub fn hits(&self) -> impl Iterator<Item = Hit> {
        let (Region { origin, size, .. }, mut seen) = (self.region, FxHashSet::default());
        let firsts = (0..).zip(&self.pixels).filter(move |(_, [id, _])| *id != 0 && seen.insert(*id));
        firsts.filter_map(move |(index, _): (u32, _)| self.hit(origin + UVec2::new(index % size.x, index / size.x)))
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
