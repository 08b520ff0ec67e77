use glam::Vec3;

use super::navigation::Navigation;
use crate::world::{Component, ThisComponent, Tick};

/// A component that lets paths go from its place to another with no floor between, as by a jump. Each end needs a floor
/// within a metre. It is read when it registers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NavLink {
    /// In the component's own space.
    pub end: [f32; 3],
    /// Whether it also leads back.
    pub is_two_way: bool,
}

impl NavLink {
    /// One way, to a point in the component's own space.
    pub fn to(end: Vec3) -> Self {
        Self { end: end.into(), is_two_way: false }
    }
}

impl Component for NavLink {
    const TICK: Tick = Tick::DISABLED;

    fn on_register(this: &mut ThisComponent<'_, Self>) {
        let (id, Ok(world_from_link)) = (this.id(), this.world.world_transform(this.id())) else { return };
        let [start, end] = [Vec3::ZERO, this.end.into()].map(|point| world_from_link.transform_point3(point));
        let ways = [[start, end], [end, start]][..1 + usize::from(this.is_two_way)].to_vec();
        this.world.resource_mut::<Navigation>().set_link(id, ways);
    }

    fn on_unregister(this: &mut ThisComponent<'_, Self>) {
        let id = this.id();
        this.world.resource_mut::<Navigation>().set_link(id, Vec::new());
    }
}
