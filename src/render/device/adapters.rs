//! Which adapters to try, and in which order.

use wgpu::DeviceType;

use crate::render::Backend;

pub(super) struct Offer<T> {
    pub name: String,
    pub kind: DeviceType,
    pub adapter: T,
}

/// The backends to try, in turn. GL comes last and alone, since merely listing its adapters is slow.
pub(super) fn backend_sets(backend: Backend) -> &'static [wgpu::Backends] {
    match backend {
        Backend::Auto => &[wgpu::Backends::PRIMARY, wgpu::Backends::GL],
        Backend::Vulkan => &[wgpu::Backends::VULKAN],
        Backend::Metal => &[wgpu::Backends::METAL],
        Backend::Dx12 => &[wgpu::Backends::DX12],
        Backend::Gl => &[wgpu::Backends::GL],
        Backend::Noop => &[wgpu::Backends::NOOP],
        Backend::WebGpu => &[],
    }
}

pub(super) fn slowness(kind: wgpu::DeviceType) -> u8 {
    match kind {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu => 2,
        wgpu::DeviceType::Other => 3,
        wgpu::DeviceType::Cpu => 4,
    }
}

/// False if the machine has no device that any GPU driver could use.
pub(super) fn may_have_gpu() -> bool {
    let nodes = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"];
    !cfg!(target_os = "linux") || nodes.iter().any(|node| std::path::Path::new(node).exists())
}

/// The adapters to try, from the fastest on. A set of backends is listed only if those before it have none that is right.
///
/// The error has the names of all adapters, with their indices.
pub(super) fn shortlist<T>(
    sets: impl Iterator<Item = Vec<Offer<T>>>,
    asked: Option<&str>,
    may_have_gpu: impl Fn() -> bool,
) -> Result<Vec<Offer<T>>, Vec<String>> {
    let mut all = Vec::new();
    for mut set in sets {
        set.sort_by_key(|offer| slowness(offer.kind));
        all.append(&mut set);
        match asked {
            Some(asked) => {
                let by_name = || all.iter().position(|offer| offer.name.to_lowercase().contains(&asked.to_lowercase()));
                if let Some(index) = asked.parse().map_or_else(|_| by_name(), Some).filter(|&index| index < all.len()) {
                    return Ok(vec![all.swap_remove(index)]);
                }
            }
            None if all.first().is_some_and(|best| best.kind != DeviceType::Cpu || !may_have_gpu()) => break,
            None => {}
        }
    }
    if asked.is_some() || all.is_empty() {
        return Err(all.iter().enumerate().map(|(index, offer)| format!("{index}: {}", offer.name)).collect());
    }
    all.sort_by_key(|offer| offer.kind == DeviceType::Cpu);
    Ok(all)
}

#[cfg(test)]
mod tests {
    use DeviceType::*;

    use super::*;

    /// The shortlist's names, and how many sets were listed.
    fn choose(sets: [&[(&str, DeviceType)]; 2], asked: Option<&str>, has_gpu: bool) -> (String, usize) {
        let (mut listed, offer) = (0, |&(name, kind): &(&str, _)| Offer { name: name.into(), kind, adapter: () });
        let sets = sets.into_iter().inspect(|_| listed += 1).map(|set| set.iter().map(offer).collect());
        let names = shortlist(sets, asked, || has_gpu).map(|list| list.into_iter().map(|offer| offer.name).collect());
        (names.unwrap_or_else(|offered| offered).join(" "), listed)
    }

    #[test]
    fn hardware_gl_comes_before_software_vulkan_and_is_listed_only_when_it_could() {
        let (soft, gl) = (("lavapipe", Cpu), &[("radeon", Other)][..]);
        assert_eq!(choose([&[soft], gl], None, true), ("radeon lavapipe".into(), 2));
        assert_eq!(choose([&[soft], &[("llvmpipe", Cpu)]], None, true), ("lavapipe llvmpipe".into(), 2));
        assert_eq!(choose([&[soft], gl], None, false), ("lavapipe".into(), 1));
        assert_eq!(choose([&[soft, ("arc", DiscreteGpu)], gl], None, true), ("arc lavapipe".into(), 1));
        assert_eq!(choose([&[], gl], None, false), ("radeon".into(), 2));
        assert_eq!(choose([&[soft], gl], Some("LAVA"), true), ("lavapipe".into(), 1));
        assert_eq!(choose([&[soft], gl], Some("1"), true), ("radeon".into(), 2));
        assert_eq!(choose([&[soft], gl], Some("2"), true), ("0: lavapipe 1: radeon".into(), 2));
    }
}
