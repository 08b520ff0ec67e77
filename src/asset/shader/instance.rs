use std::sync::Arc;

use super::{ParamType, ParamValue, Shader, param::Param};
use crate::asset::{AssetError, TextureSlot};

/// A [`Shader`] with values for its parameters and textures: a material's, or a post effect.
#[derive(Clone, Debug)]
pub struct ShaderInstance {
    shader: Arc<Shader>,
    /// `Params`, as the GPU reads it.
    words: Vec<u32>,
    textures: Vec<Option<TextureSlot>>,
}

impl ShaderInstance {
    /// Its parameters are zero, and its textures white.
    pub fn new(shader: &Arc<Shader>) -> Self {
        let words = vec![0; shader.params.last().map_or(0, |param| param.words().end)];
        Self { shader: shader.clone(), words, textures: vec![None; shader.textures.len()] }
    }

    /// The shader.
    pub fn shader(&self) -> &Arc<Shader> {
        &self.shader
    }

    /// Replaces the shader. The parameters and textures that the new one has too keep their values.
    pub fn set_shader(&mut self, shader: &Arc<Shader>) {
        let old = std::mem::replace(self, Self::new(shader));
        for (name, _, numbers) in old.params() {
            _ = self.set_numbers(name, &numbers);
        }
        for (name, slot) in old.textures().filter_map(|(name, slot)| Some((name, slot?))) {
            _ = self.set_texture(name, slot.clone());
        }
    }

    /// Sets a member of `Params`. The value must be of its type.
    pub fn set(&mut self, name: &str, value: impl Into<ParamValue>) -> Result<(), AssetError> {
        let (param, ParamValue { kind, words }) = (self.param(name)?, value.into());
        if kind != param.kind {
            return Err(self.wrong_type(name, kind.to_string()));
        }
        if words.iter().any(|&word| !kind.decode(word).is_finite()) {
            return Err(self.wrong_type(name, "NaN or infinity".into()));
        }
        let range = param.words();
        self.words[range].copy_from_slice(&words);
        Ok(())
    }

    /// The same from plain numbers, whatever its type: for values that people have typed.
    pub fn set_numbers(&mut self, name: &str, numbers: &[f64]) -> Result<(), AssetError> {
        let value = self.param(name)?.kind.encode(numbers);
        self.set(name, value.ok_or_else(|| self.wrong_type(name, format!("{numbers:?}")))?)
    }

    /// Sets a texture, and with it the sampler that is named after it. The slot's UV set and transform are not used.
    pub fn set_texture(&mut self, name: &str, texture: impl Into<TextureSlot>) -> Result<(), AssetError> {
        let names = &self.shader.textures;
        let index = names.iter().position(|own| own == name).ok_or_else(|| AssetError::UnknownName {
            owner: self.shader.name().into(),
            what: "texture",
            name: name.into(),
            known: names.clone(),
        })?;
        self.textures[index] = Some(texture.into());
        Ok(())
    }

    /// The name, type and numbers of each parameter.
    pub fn params(&self) -> impl Iterator<Item = (&str, ParamType, Vec<f64>)> {
        self.shader.params.iter().map(|param| {
            let numbers = self.words[param.words()].iter().map(|&word| param.kind.decode(word));
            (param.name.as_str(), param.kind, numbers.collect())
        })
    }

    /// The name of each texture, and its value if it has been set.
    pub fn textures(&self) -> impl Iterator<Item = (&str, Option<&TextureSlot>)> {
        self.shader.textures.iter().map(String::as_str).zip(self.textures.iter().map(Option::as_ref))
    }

    pub(crate) fn param_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    fn param(&self, name: &str) -> Result<&Param, AssetError> {
        self.shader.params.iter().find(|param| param.name == name).ok_or_else(|| AssetError::UnknownName {
            owner: self.shader.name().into(),
            what: "parameter",
            name: name.into(),
            known: self.declared(),
        })
    }

    fn wrong_type(&self, name: &str, found: String) -> AssetError {
        AssetError::WrongType { owner: self.shader.name().into(), name: name.into(), found, known: self.declared() }
    }

    fn declared(&self) -> Vec<String> {
        self.shader.params.iter().map(|param| format!("{}: {}", param.name, param.kind)).collect()
    }
}
