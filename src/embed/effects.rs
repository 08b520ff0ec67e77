//! Particles, decals, the sky and instances' data in a [`Scene`].

use std::sync::Arc;

use glam::Vec4;

use super::{ObjectError, ObjectId, Scene, object::Object, piece::Piece};
use crate::{
    asset::{AssetError, Content, Decal, Emitter, MAX_PARTICLES, Material, MeshPart, Sky, Transform},
    command::checks::{check_decal, check_emitter, check_instance_data},
};

impl Scene {
    /// Adds a particle emitter, which runs on the scene's [time](Self::time). Each particle is a unit quad of this
    /// material, until [`set_mesh`](Self::set_mesh) gives it another mesh.
    pub fn add_emitter(
        &mut self,
        emitter: Emitter,
        material: impl Into<Arc<Material>>,
        transform: Transform,
    ) -> ObjectId {
        let content = Content::Emitter(MeshPart::new(Emitter::unit_quad(), [material.into()]), emitter.into());
        self.insert(Object::new(vec![Piece::new(content, None, None)], transform))
    }

    /// Changes an emitter. Its particles live on.
    pub fn set_emitter(&mut self, object: ObjectId, emitter: Emitter) -> Result<(), ObjectError> {
        self.emitter_piece(object)?;
        self.edit_if(check_emitter(&emitter), object, |object| {
            let piece = &mut object.pieces[0];
            if let Content::Emitter(_, own) = &mut piece.content {
                (**own, piece.is_retuned) = (emitter, true);
            }
        })
    }

    /// Has an emitter make this many particles at once, with the next update.
    pub fn burst(&mut self, object: ObjectId, count: u32) -> Result<(), ObjectError> {
        self.emitter_piece(object).map(|piece| piece.burst = piece.burst.saturating_add(count).min(MAX_PARTICLES))
    }

    /// Adds a decal. The transform places, turns and sizes its box.
    pub fn add_decal(&mut self, decal: Decal, transform: Transform) -> ObjectId {
        self.insert(Object::new(vec![Piece::new(Content::Decal(decal.into()), None, None)], transform))
    }

    /// Changes a decal.
    pub fn set_decal(&mut self, object: ObjectId, decal: Decal) -> Result<(), ObjectError> {
        self.only_piece(object, "a decal", |piece| matches!(piece.content, Content::Decal(_)))?;
        self.edit_if(check_decal(&decal), object, |object| {
            let piece = &mut object.pieces[0];
            (piece.content, piece.is_retuned) = (Content::Decal(decal.into()), true);
        })
    }

    /// Sets what a user's shader reads as `instance_data`, for an object's instances from `first` on. Any other mesh or
    /// model counts as one instance.
    pub fn set_instance_data(&mut self, object: ObjectId, first: usize, data: &[Vec4]) -> Result<(), ObjectError> {
        let counts = self.edit(object)?.pieces.iter().filter_map(Piece::instance_count);
        let count = counts.max().ok_or(ObjectError::WrongKind("a mesh or a model"))?;
        self.edit_if(check_instance_data(first, data, count), object, |object| {
            let end = first + data.len();
            object.data.resize(object.data.len().max(end), Vec4::ZERO);
            object.data[first..end].copy_from_slice(data);
            let edited = &object.edited_data;
            object.edited_data =
                if edited.is_empty() { first..end } else { edited.start.min(first)..edited.end.max(end) };
        })
    }

    /// Lights the scene with a sky and its sun, which the [views](Self::view) that are made from now on show. `None`
    /// returns to the studio.
    pub fn set_sky(&mut self, sky: Option<Sky>) -> Result<(), AssetError> {
        let environment = sky.as_ref().map(Sky::environment).transpose()?;
        // The host cannot know the sun's handle, so it is still there.
        self.sky.take().into_iter().for_each(|(_, sun)| _ = self.remove(sun));
        let sun = sky.map(|sky| self.add_light(sky.sun(), sky.sun_transform()));
        self.sky = environment.zip(sun);
        Ok(())
    }

    fn emitter_piece(&mut self, object: ObjectId) -> Result<&mut Piece, ObjectError> {
        self.only_piece(object, "an emitter", |piece| matches!(piece.content, Content::Emitter(..)))
    }
}
