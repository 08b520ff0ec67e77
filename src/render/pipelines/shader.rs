use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use smallvec::{SmallVec, smallvec};

use super::UserShader;

/// One file of `shaders/`.
#[derive(Debug)]
pub struct Module {
    /// Without the folder and the extension.
    pub path: &'static str,
    pub source: &'static str,
}

/// WGSL modules that are compiled as one. Variants are WGSL `override` constants, so there is no preprocessor.
///
/// A shader is identified by its address, so declare it as a `static`.
#[derive(Debug)]
pub struct Shader {
    pub modules: &'static [Module],
}

/// A [`Shader`] of these files. The last one names it.
macro_rules! shader {
    ($($path:literal),+ $(,)?) => {
        $crate::render::pipelines::Shader {
            modules: &[$($crate::render::pipelines::Module {
                path: $path,
                source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path, ".wgsl")),
            }),+],
        }
    };
}
pub(in crate::render) use shader;

/// All the text of one shader module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The last one names it.
    pub parts: SmallVec<[&'static Shader; 1]>,
    pub user: Option<Arc<UserShader>>,
}

impl Source {
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = &'static Module> {
        self.parts.iter().flat_map(|part| part.modules)
    }

    pub fn label(&self) -> &'static str {
        self.modules().next_back().map_or("", |module| module.path)
    }

    /// A user's comes first, since it may start with directives.
    pub fn text(&self) -> String {
        // Browsers refuse a derivative in any branch that they cannot prove uniform. Native drivers are not asked.
        let directive = cfg!(target_family = "wasm").then_some("diagnostic(off, derivative_uniformity);");
        let user = self.user.iter().map(|user| &*user.text);
        directive.into_iter().chain(user).chain(self.modules().map(|module| module.source)).collect()
    }
}

impl From<&'static Shader> for Source {
    fn from(shader: &'static Shader) -> Self {
        Self { parts: smallvec![shader], user: None }
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
