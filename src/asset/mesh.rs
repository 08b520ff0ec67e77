use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{Aabb, AssetError, Lod, Lods, MeshBounds, MeshData, Topology};

/// Levels of detail in one mesh, the full one included. At half the triangles a level, the last has under 1%.
pub(crate) const MAX_LODS: usize = 8;

/// Checked geometry, with its bounds.
pub struct Mesh {
    data: MeshData,
    bounds: Arc<MeshBounds>,
    solids: OnceLock<Vec<Vec<usize>>>,
}

impl Mesh {
    /// Checks the data and measures it.
    pub fn new(data: MeshData) -> Result<Arc<Self>, AssetError> {
        check_vertices(&data)?;
        check_indices(&data)?;
        Ok(Arc::new(Self { bounds: MeshBounds::of(&data).into(), data, solids: OnceLock::new() }))
    }

    /// What it was made from.
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    /// The box around its vertices, unposed.
    pub fn bounds(&self) -> Aabb {
        self.bounds.aabb
    }

    /// How many joints a pose must have to skin it.
    pub fn joint_count(&self) -> usize {
        self.bounds.joint_count()
    }

    /// How many triangles it has at full detail.
    pub fn triangle_count(&self) -> usize {
        let sections = self.data.sections.iter().filter(|section| section.topology == Topology::Triangles);
        sections.map(|section| section.indices.len() / 3).sum()
    }

    pub(crate) fn culling_bounds(&self) -> &Arc<MeshBounds> {
        &self.bounds
    }

    /// The sections of each of its closed parts. They are found when they are first asked for.
    pub(crate) fn solids(&self) -> &[Vec<usize>] {
        self.solids.get_or_init(|| super::solids::find(&self.data, self.bounds()))
    }

    /// Whether they are valid for it, and it has none of its own.
    pub(crate) fn takes(&self, Lods { indices, levels }: &Lods) -> bool {
        let (data, own) = (&self.data, self.data.indices.len() as u32);
        let is_in_one_list = |range: &Range<u32>| range.end <= own || range.start >= own;
        data.lods.is_empty()
            && indices.iter().max().is_none_or(|&greatest| (greatest as usize) < data.positions.len())
            && check_levels(data, levels, data.indices.len() + indices.len()).is_ok()
            && levels.iter().flat_map(|lod| &lod.sections).all(is_in_one_list)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (vertices, sections) = (self.data.positions.len(), self.data.sections.len());
        f.debug_struct("Mesh").field("vertices", &vertices).field("sections", &sections).finish_non_exhaustive()
    }
}

fn check_vertices(data: &MeshData) -> Result<(), AssetError> {
    let count = data.positions.len();
    if count == 0 {
        return Err(AssetError::Empty("the list of positions"));
    }
    let optional = |what, found| if found == 0 { Ok(()) } else { AssetError::check_length(what, found, count) };
    AssetError::check_finite("position", data.positions.iter().map(|position| position.is_finite()))?;
    optional("the list of normals", data.normals.len())?;
    optional("the list of tangents", data.tangents.len())?;
    optional("the list of colours", data.colors.len())?;
    data.uvs.iter().try_for_each(|uvs| optional("a set of UVs", uvs.len()))?;
    for set in &data.influences {
        AssetError::check_length("a set of influences", set.len(), count)?;
        AssetError::check_finite("joint weight", set.iter().map(|one| one.weights.iter().all(|w| w.is_finite())))?;
    }
    for target in &data.morph_targets {
        for offsets in [&target.positions, &target.normals, &target.tangents] {
            optional("a morph target", offsets.len())?;
            AssetError::check_finite("morph offset", offsets.iter().map(|offset| offset.is_finite()))?;
        }
    }
    Ok(())
}

fn check_indices(data: &MeshData) -> Result<(), AssetError> {
    let Some(&greatest) = data.indices.iter().max().filter(|_| !data.sections.is_empty()) else {
        return Err(AssetError::Empty("the list of indices or sections"));
    };
    AssetError::check_index("a vertex index", greatest as usize, data.positions.len())?;
    check_levels(data, &data.lods, data.indices.len())
}

/// Of the full mesh and these coarser levels, for this many indices.
fn check_levels(data: &MeshData, lods: &[Lod], indices: usize) -> Result<(), AssetError> {
    if lods.len() >= MAX_LODS {
        return Err(AssetError::TooManyLods { found: lods.len() + 1, limit: MAX_LODS });
    }
    if !lods.is_sorted_by(|finer, coarser| finer.screen_size >= coarser.screen_size) {
        return Err(AssetError::Unordered("the screen sizes of the levels of detail"));
    }
    for lod in lods {
        AssetError::check_length("a level of detail's list of sections", lod.sections.len(), data.sections.len())?;
    }
    let full = data.sections.iter().map(|section| &section.indices);
    for range in full.chain(lods.iter().flat_map(|lod| &lod.sections)) {
        if range.start > range.end {
            return Err(AssetError::Unordered("the ends of a section"));
        }
        AssetError::check_index("a section's last index", range.end.saturating_sub(1) as usize, indices)?;
    }
    Ok(())
}
