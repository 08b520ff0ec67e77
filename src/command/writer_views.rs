//! The writer's commands on views: drawing them, and asking what they show.

use std::sync::Arc;

use glam::UVec2;

use super::{
    Answer, CommandError, Hit, IdImage, Image, PixelFormat, Read, Region, Reply, Request, Subject, View, Viewport,
    ViewportId, Writer, checks::check_effects,
};
use crate::asset::Texture;

impl Writer {
    /// Has this frame drawn from a view, into the renderer's window if it has one. The last view given wins.
    pub fn draw(&mut self, view: &View) -> Result<(), CommandError> {
        self.packet.view = Some(self.checked(view)?);
        Ok(())
    }

    /// Makes a viewport. It gets its texture when it is first drawn to, and a new one when its size changes.
    pub fn create_viewport(&mut self, format: PixelFormat) -> Viewport {
        let id = Arc::new(ViewportId(self.viewports.insert(std::sync::Weak::new())));
        self.viewports[id.0.index] = Arc::downgrade(&id);
        self.packet.new_viewports.push((*id, format));
        Viewport(id)
    }

    /// Has a view drawn into a viewport in this frame. The last view given for it wins.
    pub fn draw_to(&mut self, viewport: &Viewport, view: &View) -> Result<(), CommandError> {
        let (id, view) = (*viewport.0, self.checked(view)?);
        self.viewports.get(id.0).ok_or(CommandError::StaleHandle("viewport"))?;
        self.packet.draws.retain(|(drawn, _)| *drawn != id);
        self.packet.draws.push((id, view));
        Ok(())
    }

    /// Has a texture show a viewport's latest picture, in every material, decal and effect that uses it: for mirrors and
    /// screens. With `None` it shows its own texels again.
    ///
    /// The `Arc` is its identity, as for [a material](Self::update_material). It takes the picture's size and gets
    /// mipmaps, so one texel will do. Viewports are drawn in the order of their [`draw_to`](Self::draw_to), before the
    /// window and the reads, so one that sees its own picture sees the last frame's.
    pub fn set_texture_source(
        &mut self,
        texture: &Arc<Texture>,
        viewport: Option<&Viewport>,
    ) -> Result<(), CommandError> {
        let id = viewport.map(|viewport| *viewport.0);
        if id.is_some_and(|id| self.viewports.get(id.0).is_none()) {
            return Err(CommandError::StaleHandle("viewport"));
        }
        self.packet.texture_sources.push((texture.clone(), id));
        Ok(())
    }

    /// Asks for a view's picture as it is in this frame.
    pub fn read_pixels(&mut self, view: &View) -> Result<Request<Image>, CommandError> {
        self.read(view, Subject::Pixels, Reply::Pixels)
    }

    /// Asks what each pixel of a view shows in this frame, and at what depth. With `see_through`, blended and
    /// transmissive things count; without, what is behind them does.
    pub fn read_ids(&mut self, view: &View, see_through: bool) -> Result<Request<IdImage>, CommandError> {
        self.read(
            view,
            Subject::Ids(Region { origin: UVec2::ZERO, size: view.size, has_see_through: see_through }),
            Reply::Ids,
        )
    }

    /// The same for the rectangle that has these two pixels as opposite corners, as far as it is in the view.
    pub fn read_ids_in(
        &mut self,
        view: &View,
        corners: [impl Into<UVec2>; 2],
        see_through: bool,
    ) -> Result<Request<IdImage>, CommandError> {
        let [a, b] = corners.map(|corner| corner.into().min(view.size.saturating_sub(UVec2::ONE)));
        let region = Region { origin: a.min(b), size: a.max(b) - a.min(b) + 1, has_see_through: see_through };
        self.read(view, Subject::Ids(region), Reply::Ids)
    }

    /// The same for one pixel, counted from the top left. Only what lies along its ray is drawn.
    pub fn pick(
        &mut self,
        view: &View,
        pixel: impl Into<UVec2>,
        see_through: bool,
    ) -> Result<Request<Option<Hit>>, CommandError> {
        self.read(
            view,
            Subject::Ids(Region { origin: pixel.into(), size: UVec2::ONE, has_see_through: see_through }),
            Reply::Pick,
        )
    }

    pub(super) fn read<T>(
        &mut self,
        view: &View,
        subject: Subject,
        reply: fn(Request<T>) -> Reply,
    ) -> Result<Request<T>, CommandError> {
        let ((width, height), limit) = (view.size.into(), self.texture_size);
        if view.size.min_element() == 0 || view.size.max_element() > limit {
            return Err(CommandError::ReadSize { width, height, limit });
        }
        let (view, [theirs, ours]) = (self.checked(view)?, Request::pair(self.frame()));
        self.reads += 1;
        self.replies.insert(self.reads, reply(ours));
        self.packet.reads.push(Read { number: self.reads, view, subject });
        Ok(theirs)
    }

    fn checked(&self, view: &View) -> Result<View, CommandError> {
        let scene = self.scenes.get(view.scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        view.mistake().map_or(Ok(()), |what| Err(CommandError::BadNumber(what)))?;
        check_effects(&view.effects)?;
        Ok(View { time: view.time.or(Some(scene.time as f32)), ..view.clone() })
    }

    pub(crate) fn deliver(&mut self, number: u64, answer: Answer) {
        if let Some(reply) = self.replies.remove(&number) {
            reply.give(answer);
        }
    }

    /// A read that will have no answer.
    pub(crate) fn abandon(&mut self, number: u64) {
        self.replies.remove(&number);
    }

    pub(super) fn close_dropped_viewports(&mut self) {
        let dropped = self.viewports.iter().filter(|(_, owner)| owner.strong_count() == 0);
        self.packet.closed_viewports.extend(dropped.map(|(handle, _)| ViewportId(handle)));
        self.packet.closed_viewports.iter().for_each(|id| _ = self.viewports.remove(id.0));
    }
}
