//! A glTF file as a map. `docs/gameplay.md` describes the format.

use std::{path::Path, sync::Arc};

use glam::{Affine3A, Vec3};
use serde_json::Map as Keys;

use super::{
    Map, MapError, Placement, Sublevel,
    effect_keys::EffectReader,
    map::{Piece, beside_map},
};
use crate::{
    asset::{Aabb, Clip, Light, LightShape, Model, Part, PartKind, Shadow, Transform},
    class::{Unknown, Value, convert},
    import::{Import, ImportOptions, load_environment_with_warnings},
    world::{Collider, Shape},
};

const VERSION: u32 = 2;
const COLLISIONS: [&str; 7] = ["none", "mesh", "hull", "box", "trigger", "water", "simulated"];

/// Of a simulated node without a `mass`, in kilograms.
const DEFAULT_MASS: f32 = 20.0;

/// What a node has from its ancestors.
#[derive(Clone)]
struct Inherited {
    world_from_node: Affine3A,
    /// The placement that it is a part of, if an ancestor is an actor with a class or a tag.
    actor: Option<usize>,
    collision: String,
    is_animated: bool,
}

struct Reader<'a> {
    map: Map,
    model: &'a Model,
    parts: Vec<Vec<&'a Part>>,
    /// What the file's clips move, and what rides on its nodes.
    moving: (Vec<Part>, Vec<(usize, Piece, Transform)>),
    /// `None` before version 2. In older maps, a key with a dot is a class's property like any other.
    effects: Option<EffectReader<'a>>,
}

impl Map {
    pub(super) fn from_gltf(
        file: &str,
        folder: Option<(&Path, &ImportOptions)>,
        import: Import,
    ) -> Result<Self, MapError> {
        let Import { model, extras, warnings, .. } = import;
        let (nodes, mut scene) = (model.skeleton.nodes(), keys_of(extras.of_scene));
        let warnings = warnings.iter().map(|warning| format!("{file}: {warning}")).collect();
        let map = Self { file: file.into(), warnings, ..Self::default() };
        let mut reader = Reader {
            map,
            model: &model,
            parts: vec![Vec::new(); nodes.len()],
            moving: Default::default(),
            effects: None,
        };
        model.parts().iter().for_each(|part| reader.parts[part.node].push(part));
        reader.warn_of_glare(&scene);
        reader.warn_of_mesh_extras(&extras.of_meshes);
        let collision = reader.read_scene(&mut scene, folder)?;

        let (mut children, mut roots) = (vec![Vec::new(); nodes.len()], Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            node.parent.map_or(&mut roots, |parent| &mut children[parent]).push(index);
        }
        let mut is_animated = vec![false; nodes.len()];
        let channels = model.clips.iter().flat_map(|clip| clip.channels());
        channels.filter(|channel| channel.controls.is_none()).for_each(|channel| is_animated[channel.node] = true);
        let top = Inherited { world_from_node: Affine3A::IDENTITY, actor: None, collision, is_animated: false };
        let mut stack: Vec<_> =
            extras.roots.unwrap_or(roots).into_iter().rev().map(|root| (root, top.clone())).collect();
        let mut unread: Vec<_> = extras.of_nodes.into_iter().map(Some).collect();
        while let Some((node, mut inherited)) = stack.pop() {
            let Some(extras) = unread[node].take().filter(|_| !nodes[node].is_hidden) else { continue };
            inherited.world_from_node *= Affine3A::from(nodes[node].rest);
            inherited.is_animated |= is_animated[node];
            reader.read_node(node, keys_of(extras), &mut inherited)?;
            stack.extend(children[node].iter().rev().map(|&child| (child, inherited.clone())));
        }
        Ok(reader.finish())
    }
}

/// Without what editors keep there for themselves: tables, and names that start with an underscore.
fn keys_of(extras: Value) -> Keys<String, Value> {
    let Value::Object(mut keys) = extras else { return Keys::new() };
    keys.retain(|key, value| !key.starts_with('_') && !value.is_object());
    keys
}

impl<'a> Reader<'a> {
    /// Blender's default is to export its sun of strength 1 as 683 lux.
    fn warn_of_glare(&mut self, scene: &Keys<String, Value>) {
        let exposure = scene.get("exposure").and_then(Value::as_f64).unwrap_or(1.0) as f32;
        let glaring = self.model.parts().iter().find_map(|part| match part.kind {
            PartKind::Light(Light { shape: LightShape::Directional, intensity, .. })
                if intensity * exposure > 100.0 =>
            {
                Some(intensity)
            }
            _ => None,
        });
        self.map.warnings.extend(glaring.map(|lux| {
            format!("{}: a sun of {lux} lux makes all white: export with Blender's Lighting Mode at Unitless, or lower the scene's exposure", self.map.file)
        }));
    }

    /// In Blender, the custom properties of a mesh's data are one tab away from those of its object.
    fn warn_of_mesh_extras(&mut self, meshes: &[(Value, Value)]) {
        for (index, (name, extras)) in meshes.iter().enumerate() {
            let keys: Vec<_> =
                keys_of(extras.clone()).into_iter().map(|(key, _)| key).filter(|key| key != "targetNames").collect();
            if !keys.is_empty() {
                let place =
                    name.as_str().map_or_else(|| format!("meshes[{index}]"), |name| format!("the mesh {name:?}"));
                self.map.warnings.push(format!(
                    "{}: {place}: its extras ({}) are ignored: only the properties of a node or a scene count",
                    self.map.file,
                    keys.join(", ")
                ));
            }
        }
    }

    fn take<T: serde::de::DeserializeOwned>(
        &mut self,
        keys: &mut Keys<String, Value>,
        key: &str,
        place: &str,
    ) -> Result<Option<T>, MapError> {
        match keys.shift_remove(key).as_ref().map(convert).transpose() {
            Ok(value) => Ok(value),
            Err(why) => self.map.mistake(place, format_args!("{key}: {why}")).map(|()| None),
        }
    }

    fn take_collision(&mut self, keys: &mut Keys<String, Value>, place: &str) -> Result<Option<String>, MapError> {
        let Some(kind) = self.take::<String>(keys, "collision", place)? else { return Ok(None) };
        let lower = kind.trim().to_lowercase();
        if COLLISIONS.contains(&lower.as_str()) {
            return Ok(Some(lower));
        }
        self.map
            .mistake(place, format_args!("there is {}", Unknown::among("collision", &kind, COLLISIONS)))
            .map(|()| None)
    }

    /// Returns the collision of the nodes that name none.
    fn read_scene(
        &mut self,
        keys: &mut Keys<String, Value>,
        folder: Option<(&'a Path, &'a ImportOptions)>,
    ) -> Result<String, MapError> {
        const PLACE: &str = "the scene";
        match self.take::<u32>(keys, "map_version", PLACE)? {
            Some(1) => {}
            Some(VERSION) => self.effects = Some(EffectReader::new(folder)),
            Some(other) => self
                .map
                .mistake(PLACE, format_args!("map_version is {other}, and this program reads 1 to {VERSION}"))?,
            None => self.map.is_lenient = true,
        }
        for (key, is_always_loaded) in [("sublevels", false), ("always_loaded", true)] {
            let names = match keys.get(key) {
                Some(Value::Array(_)) => self.take::<Vec<String>>(keys, key, PLACE)?.map(|names| names.join(",")),
                _ => self.take::<String>(keys, key, PLACE)?,
            };
            for name in names.iter().flat_map(|names| names.split(',')).map(str::trim).filter(|name| !name.is_empty()) {
                self.map.sublevels.retain(|listed| listed.name != name);
                self.map.sublevels.push(Sublevel { is_always_loaded, ..Sublevel::new(name) });
            }
        }
        if let Some(name) = self.take::<String>(keys, "environment", PLACE)? {
            let loaded = beside_map(folder, &name).and_then(|(file, options)| {
                load_environment_with_warnings(file, options).map_err(|error| error.to_string())
            });
            match loaded {
                Ok((environment, warnings)) => {
                    self.map.environment = Some(environment);
                    self.map.warnings.extend(warnings.iter().map(|warning| format!("{name}: {warning}")));
                }
                Err(why) => self.map.mistake(PLACE, format_args!("environment: {why}"))?,
            }
        }
        let collision = self.take_collision(keys, PLACE)?;
        self.map.lacks_effect_keys = self.effects.is_none();
        if let Some(effects) = &mut self.effects {
            self.map.settings_pieces = effects.read_scene(&mut self.map, keys, PLACE)?;
        }
        self.map.settings = std::mem::take(keys).into_iter().collect();
        Ok(collision.unwrap_or("mesh".into()))
    }

    fn read_node(
        &mut self,
        node: usize,
        mut keys: Keys<String, Value>,
        inherited: &mut Inherited,
    ) -> Result<(), MapError> {
        let (name, world_from_node) = (&self.model.skeleton.nodes()[node].name, inherited.world_from_node);
        let name = if name.is_empty() { format!("nodes[{node}]") } else { name.clone() };
        let (place, own) = (format!("the node {name:?}"), Transform::from(world_from_node));
        if let Some(sublevel) = self.map.sublevels.iter_mut().find(|sublevel| sublevel.name == name) {
            sublevel.transform = own;
        }
        let class = self.take::<String>(&mut keys, "class", &place)?.map(|class| class.trim().to_owned());
        let (collision, mass) = (self.take_collision(&mut keys, &place)?, self.take(&mut keys, "mass", &place)?);
        let is_hidden = self.take(&mut keys, "hidden", &place)?.unwrap_or(false);
        let mut parts: Vec<_> = std::mem::take(&mut self.parts[node]).into_iter().cloned().collect();
        let mesh =
            parts.iter_mut().find_map(|part| if let PartKind::Mesh(mesh) = &mut part.kind { Some(mesh) } else { None });
        let replacement = match &mut self.effects {
            Some(effects) => effects.read_node(&mut self.map, &mut keys, &place, mesh)?,
            None => None,
        };
        let is_replaced = replacement.is_some();
        let is_drawn = |part: &&Part| !(is_hidden || is_replaced && matches!(part.kind, PartKind::Mesh(_)));
        let replacement = replacement.filter(|_| !is_hidden).map(|(content, at)| (Piece::Part(content), at));
        // An empty, an emitter or a decal has a shape only if it asks for one itself.
        let has_mesh = !is_replaced && parts.iter().any(|part| matches!(part.kind, PartKind::Mesh(_)));
        let has_shape = collision.is_some() || has_mesh;
        inherited.collision = collision.unwrap_or(std::mem::take(&mut inherited.collision));
        let colliders_at =
            |scale| if has_shape { colliders(&parts, &inherited.collision, scale, mass) } else { Vec::new() };
        let shown = parts.iter().filter(is_drawn).map(with_shadow);

        let is_actor = class.is_some() || !keys.is_empty();
        let is_skinned = shown.clone().any(|part| matches!(part.kind, PartKind::Mesh(mesh) if mesh.skin.is_some()));
        if is_skinned || (inherited.is_animated && !is_actor && inherited.actor.is_none()) {
            self.moving.0.extend(shown);
            // They ride on the node, which scales them.
            let colliders = if is_skinned { Vec::new() } else { colliders_at(Vec3::ONE) };
            let centred = colliders.into_iter().filter(|(_, offset)| offset.translation == Vec3::ZERO);
            self.moving.1.extend(centred.map(|(collider, _)| (node, Piece::Collider(collider), Transform::IDENTITY)));
            self.moving.1.extend(replacement.map(|(piece, at)| (node, piece, at.into())));
            return Ok(());
        }
        if !parts.is_empty() && !own.is_all_of(world_from_node.into()) {
            self.map
                .warnings
                .push(format!("{}: {place}: its parents' scale gives it shear, which is left out", self.map.file));
        }
        let rigid = Transform { scale: Vec3::ONE, ..own };
        let shown = shown.map(|part| (Piece::Part(self.model.content_of(&part, false)), world_from_node));
        let colliders = colliders_at(own.scale)
            .into_iter()
            .map(|(collider, at)| (Piece::Collider(collider), Affine3A::from(rigid) * Affine3A::from(at)));
        let pieces: Vec<_> =
            shown.chain(replacement.map(|(piece, at)| (piece, world_from_node * at))).chain(colliders).collect();
        if !is_actor && pieces.is_empty() {
            return Ok(());
        }
        let placements = &mut self.map.placements;
        let index = inherited.actor.filter(|_| !is_actor).unwrap_or_else(|| {
            placements.push(Placement {
                name,
                class,
                transform: rigid,
                overrides: keys.into_iter().collect(),
                pieces: Vec::new(),
            });
            placements.len() - 1
        });
        if is_actor || inherited.collision == "simulated" {
            inherited.actor = Some(index);
        }
        if inherited.collision == "simulated" {
            // One body carries all that is below it.
            inherited.collision = "none".into();
        }
        let actor_from_world = Affine3A::from(placements[index].transform).inverse();
        placements[index].pieces.extend(pieces.into_iter().map(|(piece, at)| (piece, (actor_from_world * at).into())));
        Ok(())
    }

    fn finish(mut self) -> Map {
        let (parts, riders) = self.moving;
        if !parts.is_empty() || !riders.is_empty() {
            let mut model = Model::new(self.model.skeleton.clone(), parts);
            model.cameras.clone_from(&self.model.cameras);
            // Blender writes a clip for each object, and all are meant to play. A node obeys the first that moves it.
            let channels = self.model.clips.iter().rev().flat_map(|clip| clip.channels());
            model.clips.push(Clip::new("", channels.filter(|channel| channel.controls.is_none()).cloned().collect()));
            let pieces = vec![(Piece::Moving(Arc::new(model), riders), Transform::IDENTITY)];
            self.map.placements.push(Placement { pieces, ..Placement::default() });
        }
        self.map
    }
}

/// glTF cannot say which lights cast shadows. In a map, the sun does.
fn with_shadow(part: &Part) -> Part {
    let mut part = part.clone();
    if let PartKind::Light(light) = &mut part.kind
        && light.shape == crate::asset::LightShape::Directional
    {
        light.shadow = Some(Shadow { cascades: 2, distance: 50.0, ..Shadow::default() });
    }
    part
}

/// Each with its place in the node, scale aside. An empty counts as Blender's cube, which is two units wide.
fn colliders(parts: &[Part], kind: &str, scale: Vec3, mass: Option<f32>) -> Vec<(Collider, Transform)> {
    let part = parts.iter().find_map(|part| if let PartKind::Mesh(mesh) = &part.kind { Some(mesh) } else { None });
    let (mesh, once) = (part.map(|part| &*part.mesh), [Affine3A::IDENTITY]);
    let instances = part.map(|part| &part.instances[..]).filter(|instances| !instances.is_empty()).unwrap_or(&once);
    let collider = |instance: &Affine3A| {
        let Transform { translation, rotation, scale } = (Affine3A::from_scale(scale) * *instance).into();
        let at = Transform::from_translation(translation).with_rotation(rotation);
        let bounds = mesh.map_or(Aabb::around([Vec3::NEG_ONE, Vec3::ONE]), |mesh| mesh.bounds());
        let centre = Transform { translation: translation + rotation * (bounds.center() * scale), ..at };
        let cuboid = (Shape::cuboid((bounds.max - bounds.min) * scale), centre);
        let hull = || mesh.and_then(|mesh| Shape::hull(mesh, scale)).map_or(cuboid.clone(), |hull| (hull, at));
        let (make, (shape, at)): (fn(Shape) -> Collider, _) = match (kind, mesh) {
            ("none", _) => return None,
            ("mesh", Some(mesh)) => match Shape::mesh(mesh, scale) {
                Some(triangles) => (Collider::solid, (triangles, at)),
                // Its box is past the limit too, and the world says so as it refuses that.
                None if !cuboid.0.is_within_limits(Vec3::ONE) => (Collider::solid, cuboid),
                None => return None,
            },
            ("hull", _) => (Collider::solid, hull()),
            ("trigger", _) => (Collider::trigger, cuboid),
            ("water", _) => (Collider::water, cuboid),
            ("simulated", _) => {
                let (shape, at) = hull();
                return Some((Collider::simulated(shape, mass.unwrap_or(DEFAULT_MASS)).scaled(), at));
            }
            _ => (Collider::solid, cuboid),
        };
        Some((make(shape).scaled(), at))
    };
    instances.iter().filter_map(collider).collect()
}
