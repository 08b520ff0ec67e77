//! The hot loops: changes to static meshes that follow each other in a packet, and fall in one page.
//!
//! Each takes the changes from the start of a list, as far as they are of its kind and page, and returns how many that
//! was. They are functions of their own so that the compiler knows that nothing else touches the page.

use glam::Affine3;

use super::{Proxies, Style};
use crate::{
    command::{PrimitiveAdd, ProxyId, ProxyKind},
    render::scene::{BLOCK, Batches, Page, Slot},
};

#[inline(never)]
pub fn add(
    page: &mut Page,
    (scene, page_index): (u32, usize),
    batches: &Batches,
    proxies: &mut Proxies,
    styles: &[Option<Style>],
    adds: &[PrimitiveAdd],
) -> usize {
    let style_of = |add: &PrimitiveAdd| styles[add.template as usize].as_ref();
    let is_in_run = |add: &&PrimitiveAdd| {
        style_of(add).is_some_and(|style| (style.scene, style.kind) == (scene, ProxyKind::StaticMesh))
    };
    page.reserve(adds.len());
    proxies.reserve(adds.len());
    let (mut done, mut checked) = (0, 0);
    while page.has_room() {
        checked += adds[checked..].iter().take(done + BLOCK - checked).take_while(is_in_run).count();
        if checked == done {
            break;
        }
        let block = &adds[done..checked];
        let instance = |add| (add, &style_of(add).expect("it has been checked").info);
        let instances = block.iter().map(instance).map(|(add, info)| (add.proxy.0.index, info, &add.transform));
        let slots = page.insert_run(instances, batches);
        proxies.insert_static(
            block[..slots.len()].iter().map(|add| add.proxy),
            scene,
            Slot::new(page_index, slots.start),
        );
        done += slots.len();
    }
    done
}

#[inline(never)]
pub fn remove(page: &mut Page, place: (usize, usize), proxies: &mut Proxies, removes: &[ProxyId]) -> usize {
    in_blocks(removes, |block, indices| {
        let count = proxies.find_static(block.iter().copied(), place, indices);
        proxies.remove_static(&block[..count]);
        page.remove(&indices[..count]);
        count
    })
}

#[inline(never)]
pub fn set_transforms(
    page: &mut Page,
    place: (usize, usize),
    proxies: &Proxies,
    moves: &[(ProxyId, Affine3)],
) -> usize {
    let is_bulk = page.is_bulk(moves.len());
    in_blocks(moves, |block, indices| {
        let count = proxies.find_static(block.iter().map(|row| row.0), place, indices);
        page.set_transforms(&indices[..count], |lane| &block[lane].1, is_bulk);
        count
    })
}

/// Goes on until `take` has not taken all of a block. That is lent room for the instances' indices.
#[inline(always)]
fn in_blocks<T>(changes: &[T], mut take: impl FnMut(&[T], &mut [u32; BLOCK]) -> usize) -> usize {
    let (mut done, mut indices) = (0, [0; BLOCK]);
    for block in changes.chunks(BLOCK) {
        let taken = take(block, &mut indices);
        done += taken;
        if taken < block.len() {
            break;
        }
    }
    done
}
