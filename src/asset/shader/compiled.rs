use std::{fmt, sync::Arc};

use super::{
    check::{Inputs, Mistake, check},
    contract::Declarations,
    findings::read_findings,
    hints::explain,
    link::link,
    param::Param,
    tokens::{Token, declarations, first_deeper_than, tokenize},
};
use crate::asset::{
    AssetError,
    decoders::{Decoders, job},
};

/// naga's time grows faster than the text does.
const MAX_SOURCE_BYTES: usize = 256 << 10;

/// naga recurses through expressions, and through declarations that use each other. These keep it within a thread's stack.
const MAX_DEPTH: usize = 256;
const MAX_DECLARATIONS: usize = 1024;

/// What a shader has and reads, so that it pays for nothing else. A member of the same name in a struct of the user's
/// counts too, which only costs a little time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Uses(u16);

impl Uses {
    pub const VERTEX: Self = Self(1);
    pub const SURFACE: Self = Self(1 << 1);
    pub const LIGHTING: Self = Self(1 << 2);
    pub const EFFECT: Self = Self(1 << 3);
    /// `uv`, `color`, `custom` or `instance_data`.
    pub const ATTRIBUTES: Self = Self(1 << 4);
    pub const INSTANCE_DATA: Self = Self(1 << 5);
    pub const TIME: Self = Self(1 << 6);
    pub const DISCARD: Self = Self(1 << 7);
    pub const PIXEL_AT: Self = Self(1 << 8);
    /// `depth` or `normal`.
    pub const GEOMETRY: Self = Self(1 << 9);
    /// `screen_uv`, `depth` or `view_direction`.
    pub const CAMERA: Self = Self(1 << 10);
    pub const SCREEN_FROM_WORLD: Self = Self(1 << 11);

    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of(tokens: &[Token<'_>], declarations: &Declarations<'_>) -> Self {
        let mentions = |name, is_member| tokens.iter().any(|token| (token.text, token.is_member) == (name, is_member));
        let reads = |members: &[&'static str]| members.iter().any(|&member| mentions(member, true));
        let all = [
            (Self::VERTEX, declarations.has("fn", "vertex")),
            (Self::SURFACE, declarations.has("fn", "surface")),
            (Self::LIGHTING, declarations.has("fn", "lighting")),
            (Self::EFFECT, declarations.has("fn", "effect")),
            (Self::ATTRIBUTES, reads(&["uv", "color", "custom", "instance_data"])),
            (Self::INSTANCE_DATA, reads(&["instance_data"])),
            (Self::TIME, reads(&["time"])),
            (Self::DISCARD, mentions("discard", false)),
            (Self::PIXEL_AT, mentions("pixel_at", false) && declarations.find("pixel_at").is_none()),
            (Self::GEOMETRY, reads(&["depth", "normal"])),
            (Self::CAMERA, reads(&["screen_uv", "depth", "view_direction"])),
            (Self::SCREEN_FROM_WORLD, mentions("screen_from_world", false)),
        ];
        Self(all.iter().filter(|(_, is_used)| *is_used).map(|(flag, _)| flag.0).sum())
    }
}

/// A user's WGSL, checked: the functions of a material, or a post effect. `docs/shaders.md` says what it may contain.
///
/// ```
/// use proscenium::{asset::*, glam::Vec3};
///
/// let source = "struct Params { glow: vec3f }
///     fn surface(s: ptr<function, Surface>) { (*s).emissive = params.glow; }";
/// let mut glow = ShaderInstance::new(&Shader::new("glow.wgsl", source)?);
/// glow.set("glow", Vec3::X)?;
/// let material = Material::new(Vec3::ONE).with_shader(glow);
/// # Ok::<(), AssetError>(())
/// ```
pub struct Shader {
    name: Arc<str>,
    source: String,
    linked: Arc<str>,
    uses: Uses,
    pub(super) params: Vec<Param>,
    pub(super) textures: Vec<String>,
}

impl Shader {
    /// Checks the source, on this thread and with no GPU. Errors start with `name`, which is usually the file's.
    pub fn new(name: &str, source: &str) -> Result<Arc<Self>, AssetError> {
        Self::checked_by(name, source, check)
    }

    /// The same, but `decoders` check it. A program that calls only this leaves the WGSL compiler out of its download.
    pub fn with_decoders(name: &str, source: &str, decoders: &dyn Decoders) -> Result<Arc<Self>, AssetError> {
        Self::checked_by(name, source, |source, _, _| {
            let findings = decoders.decode(&[job::SHADER], source.as_bytes()).map_err(|why| Mistake(0, why))?;
            read_findings(&String::from_utf8_lossy(&findings))
                .unwrap_or(Err(Mistake(0, "the decoders are of another version".into())))
        })
    }

    fn checked_by(
        name: &str,
        source: &str,
        check: impl FnOnce(&str, &[Token<'_>], &Declarations<'_>) -> Result<Inputs, Mistake>,
    ) -> Result<Arc<Self>, AssetError> {
        let source = source.trim_start_matches('\u{feff}');
        let mistake = |Mistake(at, message)| AssetError::in_text(name, source, at, explain(message));
        if source.len() > MAX_SOURCE_BYTES {
            return Err(mistake(Mistake(
                0,
                format!("the shader has {} bytes, and the limit is {MAX_SOURCE_BYTES}", source.len()),
            )));
        }
        let tokens = tokenize(source);
        let declarations = Declarations(declarations(&tokens));
        if let Some(token) = first_deeper_than(&tokens, MAX_DEPTH) {
            return Err(mistake(Mistake(token.at, format!("this has over {MAX_DEPTH} operators or levels: split it"))));
        }
        if let Some(extra) = declarations.0.get(MAX_DECLARATIONS) {
            return Err(mistake(Mistake(extra.name.at, format!("the limit is {MAX_DECLARATIONS} declarations"))));
        }
        let inputs = check(source, &tokens, &declarations).map_err(mistake)?;
        Ok(Arc::new(Self {
            name: name.into(),
            source: source.into(),
            linked: link(source, &declarations, &inputs).into(),
            uses: Uses::of(&tokens, &declarations),
            params: inputs.params,
            textures: inputs.textures,
        }))
    }

    /// The name that it was made with.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its WGSL.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it has a `vertex`, `surface` or `lighting` function.
    pub fn is_material(&self) -> bool {
        [Uses::VERTEX, Uses::SURFACE, Uses::LIGHTING].iter().any(|&hook| self.uses.has(hook))
    }

    /// Whether it has an `effect` function.
    pub fn is_effect(&self) -> bool {
        self.uses.has(Uses::EFFECT)
    }

    /// Whether it may read `time`. Whoever draws only on change must then draw as time goes by.
    pub fn reads_time(&self) -> bool {
        self.uses.has(Uses::TIME)
    }

    /// Its text as the engine's shaders call it.
    pub(crate) fn linked(&self) -> &Arc<str> {
        &self.linked
    }

    pub(crate) fn uses(&self) -> Uses {
        self.uses
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shader({:?})", self.name)
    }
}
