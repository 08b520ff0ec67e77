//! The keys of a map that have a dot, such as `fog.density` and `particles.rate`. `docs/effects.md` lists them.

use std::{
    f32::consts::FRAC_PI_2,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Map as Keys;

use super::{
    Map, MapError,
    map::{Piece, beside_map},
};
use crate::{
    asset::{
        Aabb, ColorSpace, Content, Decal, Emitter, Material, MeshPart, ParticleForm, Shader, ShaderInstance, Sky,
        Texture,
    },
    class::Value,
    command::{
        Fog, SetByName, View,
        checks::{check_decal, check_emitter},
    },
    import::{ImportOptions, load_color_lut, load_shader, load_texture},
    world::PostProcess,
};

pub(super) fn is_effect_key(key: &str) -> bool {
    const OF_SCENE: [&str; 6] = ["fog", "sky", "auto_exposure", "depth_of_field", "effect", "color_grading"];
    const OF_NODES: [&str; 4] = ["shader", "material", "particles", "decal"];
    key.split_once('.').is_some_and(|(group, _)| OF_SCENE.contains(&group) || OF_NODES.contains(&group))
}

/// The words that stand for a field's numbers, from 0 on.
fn words_for(field: &str) -> &'static [&'static str] {
    match field {
        "form" => &["billboard", "streak", "ribbon", "mesh"],
        "alpha_mode" => &["opaque", "mask", "blend", "add", "multiply"],
        _ => &["false", "true"],
    }
}

/// The addresses of a mesh's own materials, and the keys that change them.
type Recipe = (Vec<usize>, String);

/// Reads those keys, and the files that they name.
pub(super) struct EffectReader<'a> {
    /// The map's folder, if it has one.
    folder: Option<(&'a Path, &'a ImportOptions)>,
    /// Nodes that name one file share what it holds.
    shaders: FxHashMap<PathBuf, Arc<Shader>>,
    textures: FxHashMap<PathBuf, Arc<Texture>>,
    /// Equal nodes share their materials, and so a batch.
    materials: FxHashMap<Recipe, Arc<[Arc<Material>]>>,
    /// What an empty emits.
    white_quad: MeshPart,
}

/// What a node is in place of its mesh, and where that is in the node.
pub(super) type Replacement = (Content, Affine3A);

/// Takes out the keys of one group, and returns them without the group's name and the dot.
fn take_group(keys: &mut Keys<String, Value>, group: &str) -> Vec<(String, Value)> {
    let field = |key: &str| Some(key.strip_prefix(group)?.strip_prefix('.')?.to_owned());
    let taken = keys.iter().filter_map(|(key, value)| Some((field(key)?, value.clone()))).collect();
    keys.retain(|key, _| field(key).is_none());
    taken
}

/// A number, a list of them, or text with either: editors have no other way to store some values.
fn numbers_of(field: &str, value: &Value) -> Result<Vec<f64>, String> {
    let of_word = |word: &str| {
        let word = word.trim().to_lowercase();
        let listed = words_for(field).iter().position(|known| *known == word);
        listed.map(|index| index as f64).or(word.parse().ok())
    };
    let numbers = match value {
        Value::Array(values) => values
            .iter()
            .map(|value| numbers_of(field, value).ok())
            .collect::<Option<Vec<_>>>()
            .map(|lists| lists.concat()),
        Value::String(text) => text.split(',').map(of_word).collect(),
        other => of_word(&other.to_string()).map(|number| vec![number]),
    };
    numbers.ok_or_else(|| format!("{value} is neither numbers nor a known word"))
}

/// Applies a group's keys to some settings.
fn read_group(
    map: &mut Map,
    place: &str,
    (keys, group): (&mut Keys<String, Value>, &str),
    settings: &mut impl SetByName,
) -> Result<(), MapError> {
    let mut fields = take_group(keys, group);
    // The others would turn it on again.
    fields.sort_by_key(|(field, _)| field == "on");
    for (field, value) in fields {
        let set = |numbers: Vec<f64>| settings.set_by_name(&field, &numbers).map_err(|why| why.to_string());
        if let Err(why) = numbers_of(&field, &value).and_then(set) {
            map.mistake(place, format_args!("{group}.{field}: {why}"))?;
        }
    }
    Ok(())
}

impl<'a> EffectReader<'a> {
    pub fn new(folder: Option<(&'a Path, &'a ImportOptions)>) -> Self {
        let white_quad = MeshPart::new(Emitter::unit_quad(), [Material::unlit(Vec3::ONE).blended(1.0).into()]);
        Self {
            folder,
            shaders: Default::default(),
            textures: Default::default(),
            materials: Default::default(),
            white_quad,
        }
    }

    /// Returns the components of the map's settings.
    pub fn read_scene(
        &mut self,
        map: &mut Map,
        keys: &mut Keys<String, Value>,
        place: &str,
    ) -> Result<Vec<Piece>, MapError> {
        let (mut fog, mut sky, mut post) = (None::<Fog>, None::<Sky>, PostProcess::default());
        read_group(map, place, (keys, "fog"), &mut fog)?;
        read_group(map, place, (keys, "sky"), &mut sky)?;
        read_group(map, place, (keys, "auto_exposure"), &mut post.auto_exposure)?;
        read_group(map, place, (keys, "depth_of_field"), &mut post.depth_of_field)?;
        if let Some(what) = View::effects_mistake(fog, post.auto_exposure, post.depth_of_field) {
            map.mistake(place, format_args!("the {what} has a value out of range"))?;
        }
        post.effects = self.read_shaders(map, place, (keys, "effect"), Shader::is_effect)?;
        if let Some(file) = keys.shift_remove("color_grading.file") {
            match self
                .locate(file.as_str().unwrap_or_default())
                .and_then(|(file, options)| load_color_lut(file, options).map_err(|error| error.to_string()))
            {
                Ok(lut) => post.color_grading = Some(lut),
                Err(why) => map.mistake(place, format_args!("color_grading.file: {why}"))?,
            }
        }
        let has_post = post.auto_exposure.is_some()
            || post.depth_of_field.is_some()
            || !post.effects.is_empty()
            || post.color_grading.is_some();
        Ok([fog.map(Piece::Fog), sky.map(Piece::Sky), has_post.then_some(Piece::PostProcess(post))]
            .into_iter()
            .flatten()
            .collect())
    }

    /// Gives a node's mesh the materials that its keys ask for. Returns the emitter or decal that it is, if it is one.
    pub fn read_node(
        &mut self,
        map: &mut Map,
        keys: &mut Keys<String, Value>,
        place: &str,
        mesh: Option<&mut MeshPart>,
    ) -> Result<Option<Replacement>, MapError> {
        if !keys.keys().any(|key| key.contains('.')) {
            return Ok(None);
        }
        let (quad, mut white) = (self.white_quad.mesh.clone(), self.white_quad.clone());
        // An empty counts as Blender's cube, which is two units wide.
        let bounds = mesh.as_ref().map_or(Aabb::around([Vec3::NEG_ONE, Vec3::ONE]), |part| part.mesh.bounds());
        let part = mesh.unwrap_or(&mut white);
        self.read_materials(map, keys, place, part)?;

        let mut emitter = None::<Emitter>;
        read_group(map, place, (keys, "particles"), &mut emitter)?;
        let is_decal = keys.shift_remove("decal.on").map(|on| numbers_of("on", &on) != Ok(vec![0.0]));
        let is_decal = is_decal.unwrap_or_else(|| keys.keys().any(|key| key.starts_with("decal.")));
        let mut decal = part.materials.first().map_or_else(Decal::default, |material| Decal::from(&**material));
        read_group(map, place, (keys, "decal"), &mut decal)?;
        if let Err(error) = emitter.as_ref().map_or(Ok(()), check_emitter).and(check_decal(&decal)) {
            return map.mistake(place, error).map(|()| None);
        }
        Ok(match emitter {
            Some(emitter) if emitter.form == ParticleForm::Mesh => {
                Some((Content::Emitter(part.clone(), emitter.into()), Affine3A::IDENTITY))
            }
            Some(emitter) => {
                let part = MeshPart::new(quad, &part.materials[..part.materials.len().min(1)]);
                Some((Content::Emitter(part, emitter.into()), Affine3A::IDENTITY))
            }
            None => is_decal.then(|| (Content::Decal(decal.into()), decal_box(bounds))),
        })
    }

    fn read_materials(
        &mut self,
        map: &mut Map,
        keys: &mut Keys<String, Value>,
        place: &str,
        part: &mut MeshPart,
    ) -> Result<(), MapError> {
        let is_own = |key: &str| key.starts_with("shader.") || key.starts_with("material.");
        let mut own: Keys<_, _> = keys.clone().into_iter().filter(|(key, _)| is_own(key)).collect();
        keys.retain(|key, _| !is_own(key));
        if own.is_empty() {
            return Ok(());
        }
        let addresses = part.materials.iter().map(|material| Arc::as_ptr(material).addr()).collect();
        let recipe = (addresses, Value::Object(own.clone()).to_string());
        if !self.materials.contains_key(&recipe) {
            let shader = self.read_shaders(map, place, (&mut own, "shader"), Shader::is_material)?.pop();
            let changed = part.materials.iter().map(|material| {
                let mut material = Material { shader: shader.clone(), ..Material::clone(material) };
                read_group(map, place, (&mut own.clone(), "material"), &mut material).map(|()| Arc::new(material))
            });
            self.materials.insert(recipe.clone(), changed.collect::<Result<_, _>>()?);
        }
        part.materials = self.materials[&recipe].clone();
        Ok(())
    }

    /// `file` names one or several. Each other key of the group sets a parameter or a texture of those that have it.
    fn read_shaders(
        &mut self,
        map: &mut Map,
        place: &str,
        (keys, group): (&mut Keys<String, Value>, &str),
        is_right_kind: fn(&Shader) -> bool,
    ) -> Result<Vec<ShaderInstance>, MapError> {
        let (files, values): (Vec<_>, Vec<_>) =
            take_group(keys, group).into_iter().partition(|(field, _)| field == "file");
        let mut instances = Vec::new();
        for name in files.iter().flat_map(|(_, names)| names.as_str().unwrap_or_default().split(',')).map(str::trim) {
            match self.load_shader(name) {
                Ok(shader) if is_right_kind(&shader) => instances.push(ShaderInstance::new(&shader)),
                Ok(_) => map.mistake(place, format_args!("{group}.file: {name} has no function for that"))?,
                Err(why) => map.mistake(place, format_args!("{group}.file: {why}"))?,
            }
        }
        for (field, value) in values {
            let outcomes: Vec<_> =
                instances.iter_mut().map(|instance| self.set_input(instance, &field, &value)).collect();
            if let Err(why) =
                outcomes.into_iter().reduce(Result::or).unwrap_or(Err(format!("{group}.file names no shader")))
            {
                map.mistake(place, format_args!("{group}.{field}: {why}"))?;
            }
        }
        Ok(instances)
    }

    fn set_input(&mut self, instance: &mut ShaderInstance, name: &str, value: &Value) -> Result<(), String> {
        if !instance.textures().any(|(texture, _)| texture == name) {
            return instance.set_numbers(name, &numbers_of(name, value)?).map_err(|error| error.to_string());
        }
        let (file, options) = self.locate(value.as_str().unwrap_or_default())?;
        if !self.textures.contains_key(&file) {
            let texture = load_texture(&file, ColorSpace::Linear, options).map_err(|error| error.to_string())?;
            self.textures.insert(file.clone(), texture);
        }
        instance.set_texture(name, self.textures[&file].clone()).map_err(|error| error.to_string())
    }

    fn load_shader(&mut self, name: &str) -> Result<Arc<Shader>, String> {
        let (file, options) = self.locate(name)?;
        if let Some(shader) = self.shaders.get(&file) {
            return Ok(shader.clone());
        }
        let shader = load_shader(&file, options).map_err(|error| error.to_string())?;
        Ok(self.shaders.entry(file).or_insert(shader).clone())
    }

    fn locate(&self, name: &str) -> Result<(PathBuf, &'a ImportOptions), String> {
        beside_map(self.folder.filter(|_| !name.is_empty()), name)
    }
}

/// It projects down the node's -Y, so that a plane that lies on the floor in an editor shows where its decal will. A flat
/// mesh gets a depth of half its width.
fn decal_box(bounds: Aabb) -> Affine3A {
    let size = bounds.max - bounds.min;
    let scale = Vec3::new(size.x, size.z, size.y.max(size.x.min(size.z) / 2.0));
    Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_x(-FRAC_PI_2), bounds.center())
}
