use std::{fmt, sync::Arc};

use glam::UVec2;

use super::{
    AlphaMode, AssetError,
    decoders::{Blocks, Decoders, job},
    mipmaps,
};

/// What a texture's RGB values mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours as pictures store them: base colour and emission.
    Srgb,
    /// Numbers: normals, roughness, metalness and occlusion.
    Linear,
}

pub(crate) enum Texels {
    /// Each mipmap's.
    Rgba(Vec<Vec<u8>>),
    /// A KTX2 file, which the renderer transcodes to what its device reads.
    #[cfg_attr(not(any(feature = "basis", feature = "import")), expect(dead_code, reason = "nothing makes one"))]
    Basis(Vec<u8>, Arc<dyn Decoders>),
}

/// A picture with its mipmaps.
pub struct Texture {
    size: UVec2,
    color_space: ColorSpace,
    /// What its mipmaps were made for.
    alpha_mode: AlphaMode,
    level_count: usize,
    texels: Texels,
}

impl Texture {
    /// Takes rows from top to bottom, and makes the mipmaps in linear light.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>, color_space: ColorSpace) -> Result<Arc<Self>, AssetError> {
        if width == 0 || height == 0 {
            return Err(AssetError::Empty("the texture"));
        }
        let expected = (width as usize * height as usize).saturating_mul(4);
        AssetError::check_length("the texture's RGBA data", rgba.len(), expected)?;
        Ok(Self::with_mipmaps(rgba, UVec2::new(width, height), color_space, AlphaMode::Opaque))
    }

    fn with_mipmaps(rgba: Vec<u8>, size: UVec2, color_space: ColorSpace, alpha_mode: AlphaMode) -> Arc<Self> {
        let levels = mipmaps::chain(rgba, size, color_space == ColorSpace::Srgb, alpha_mode);
        Arc::new(Self { size, color_space, alpha_mode, level_count: levels.len(), texels: Texels::Rgba(levels) })
    }

    /// A copy to be the base colour of a material with this alpha mode. The colour of its invisible texels does not show
    /// at its edges, and with a mask, thin things keep their coverage at a distance.
    ///
    /// A texture that is opaque or compressed is returned as it is. The glTF importer does this by itself.
    pub fn for_alpha_mode(self: &Arc<Self>, alpha_mode: AlphaMode) -> Arc<Self> {
        // A cutoff of 0 hides nothing.
        let alpha_mode = if matches!(alpha_mode, AlphaMode::Mask(..=0.0)) { AlphaMode::Opaque } else { alpha_mode };
        let has_holes = |rgba: &&[u8]| rgba.as_chunks::<4>().0.iter().any(|texel| texel[3] < u8::MAX);
        match self.rgba().filter(|_| alpha_mode != self.alpha_mode).filter(has_holes) {
            Some(rgba) => Self::with_mipmaps(rgba.into(), self.size, self.color_space, alpha_mode),
            None => self.clone(),
        }
    }

    /// Takes a KTX2 file of ETC1S or UASTC blocks. It stays compressed on a device with BC7, ASTC or ETC2, unless it
    /// has no mipmaps: then it is unpacked, to make them.
    #[cfg(feature = "basis")]
    pub fn from_basis(ktx2: Vec<u8>, color_space: ColorSpace) -> Result<Arc<Self>, AssetError> {
        Self::from_basis_by(Arc::new(super::decoders::FeatureDecoders), ktx2, color_space)
    }

    #[cfg(any(feature = "basis", feature = "import"))]
    pub(crate) fn from_basis_by(
        decoders: Arc<dyn Decoders>,
        ktx2: Vec<u8>,
        color_space: ColorSpace,
    ) -> Result<Arc<Self>, AssetError> {
        const LONGEST_SIDE: u32 = 16_384;
        let header = decoders.decode(&[job::BASIS_HEADER], &ktx2).map_err(AssetError::Damaged)?;
        let [width, height, level_count] = bytemuck::try_pod_read_unaligned(&header).unwrap_or([0; 3]);
        let size = UVec2::new(width, height);
        if size.min_element() == 0
            || size.max_element() > LONGEST_SIDE
            || !(1..=size.max_element().ilog2() + 1).contains(&level_count)
        {
            return Err(AssetError::Damaged(format!("it claims {}x{} texels in {level_count} levels", size.x, size.y)));
        }
        if !has_sound_level_index(&ktx2, size, level_count) {
            return Err(AssetError::Damaged("a level lies outside the file, or is too long".into()));
        }
        let last_level = [job::BASIS_LEVEL, level_count - 1, Blocks::Rgba as u32];
        let smallest = decoders.decode(&last_level, &ktx2).map_err(AssetError::Damaged)?;
        if level_count == 1 {
            return Self::new(size.x, size.y, smallest, color_space);
        }
        Ok(Arc::new(Self {
            size,
            color_space,
            alpha_mode: AlphaMode::Opaque,
            level_count: level_count as usize,
            texels: Texels::Basis(ktx2, decoders),
        }))
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// What its values mean.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// Its rows at full size, unless it is compressed.
    pub fn rgba(&self) -> Option<&[u8]> {
        match &self.texels {
            Texels::Rgba(levels) => Some(&levels[0]),
            Texels::Basis(..) => None,
        }
    }

    /// The size and rows of its smallest mipmap that is at least this long on a side, or else of its largest. `None` if it
    /// is compressed and damaged.
    pub fn preview(&self, side: u32) -> Option<(UVec2, Vec<u8>)> {
        let level = (0..self.level_count).rfind(|&level| self.level_size(level).max_element() >= side).unwrap_or(0);
        Some((self.level_size(level), self.level(level, Blocks::Rgba)?))
    }

    /// One that is not compressed is always RGBA. `None` if it is damaged.
    pub(crate) fn level(&self, level: usize, blocks: Blocks) -> Option<Vec<u8>> {
        let (ktx2, decoders) = match &self.texels {
            Texels::Rgba(levels) => return Some(levels[level].clone()),
            Texels::Basis(ktx2, decoders) => (ktx2, decoders),
        };
        let texels = decoders.decode(&[job::BASIS_LEVEL, level as u32, blocks as u32], ktx2).ok()?;
        let size = self.level_size(level);
        let bytes = match blocks {
            Blocks::Rgba => size.element_product() * 4,
            _ => size.x.div_ceil(4) * size.y.div_ceil(4) * 16,
        };
        (texels.len() == bytes as usize).then_some(texels)
    }

    pub(crate) fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }

    pub(crate) fn texels(&self) -> &Texels {
        &self.texels
    }

    pub(crate) fn level_count(&self) -> usize {
        self.level_count
    }

    pub(crate) fn level_size(&self, level: usize) -> UVec2 {
        (self.size >> level as u32).max(UVec2::ONE)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{}, {:?})", self.size.x, self.size.y, self.color_space)
    }
}

/// The transcoder trusts each level's offset, length and unpacked length.
#[cfg(any(feature = "basis", feature = "import"))]
fn has_sound_level_index(ktx2: &[u8], size: UVec2, level_count: u32) -> bool {
    const INDEX_AT: usize = 80;
    // A cube map has six faces, each of 16 bytes for 4 × 4 texels.
    let longest = u64::from(size.x.div_ceil(4) * size.y.div_ceil(4)) * 16 * 6;
    let entries = ktx2.get(INDEX_AT..INDEX_AT + 24 * level_count as usize).unwrap_or_default().as_chunks::<24>().0;
    !entries.is_empty()
        && entries.iter().all(|entry| {
            let [offset, length, unpacked] =
                std::array::from_fn(|field| u64::from_le_bytes(entry.as_chunks().0[field]));
            offset.saturating_add(length) <= ktx2.len() as u64 && unpacked <= longest
        })
}
