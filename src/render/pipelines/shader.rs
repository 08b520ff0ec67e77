use std::hash::{Hash, Hasher};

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

impl Shader {
    pub fn label(&self) -> &'static str {
        self.modules.last().map_or("", |module| module.path)
    }

    pub fn source(&self) -> String {
        self.modules.iter().map(|module| module.source).collect()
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
