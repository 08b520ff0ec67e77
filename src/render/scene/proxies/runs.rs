//! The hot loops: changes to static meshes that follow each other in a packet, and fall in one page.
//!
//! Each takes the changes from the start of a list, as far as they are of its kind and page, and returns how many that
//! was. They are functions of their own so that the compiler knows that nothing else touches the page.

use glam::Affine3;

use super::{AnyProxy, Proxies, Style, static_mesh::StaticMesh};
use crate::{
    command::{PrimitiveAdd, ProxyId, ProxyKind},
    render::scene::{Batches, Owner, Page, Slot},
};

#[inline(never)]
pub fn add(
    page: &mut Page,
    (scene, page_index): (u32, usize),
    batches: &mut Batches,
    proxies: &mut Proxies,
    styles: &[Option<Style>],
    adds: &[PrimitiveAdd],
) -> usize {
    for (done, add) in adds.iter().enumerate() {
        match styles[add.template as usize] {
            Some(Style { scene: own, kind: ProxyKind::StaticMesh, info, .. }) if own == scene && page.has_room() => {
                let index = page.insert(
                    Owner { proxy: add.proxy.0.index, instance: 0 },
                    info,
                    batches.retain(info.batch()),
                    &add.transform,
                );
                proxies.insert(add.proxy, scene, AnyProxy::Static(StaticMesh(Slot::new(page_index, index))));
            }
            _ => return done,
        }
    }
    adds.len()
}

#[inline(never)]
pub fn remove(
    page: &mut Page,
    (scene, page_index): (usize, usize),
    batches: &mut Batches,
    proxies: &mut Proxies,
    removes: &[ProxyId],
) -> usize {
    for (done, &id) in removes.iter().enumerate() {
        let Some(index) = proxies.static_in(id, scene, page_index) else { return done };
        proxies.remove_static(id);
        batches.release(page.infos[index].batch());
        page.remove(index);
    }
    removes.len()
}

#[inline(never)]
pub fn set_transforms<const HAS_ORIGINS: bool>(
    page: &mut Page,
    (scene, page_index): (usize, usize),
    batches: &Batches,
    proxies: &Proxies,
    moves: &[(ProxyId, Affine3)],
) -> usize {
    for (done, (id, transform)) in moves.iter().enumerate() {
        let Some(index) = proxies.static_in(*id, scene, page_index) else { return done };
        let bounds = batches[page.infos[index].batch()].sphere;
        if HAS_ORIGINS {
            page.set_transform(index, transform, bounds, false);
        } else {
            page.move_rigidly(index, transform, bounds);
        }
    }
    moves.len()
}
