//! Users' post effects: one full-screen draw each, from one HDR target to another.

use std::{sync::Arc, task::Poll};

use smallvec::{SmallVec, smallvec};

use crate::{
    asset::{MAX_PARAM_BYTES, MAX_SHADER_TEXTURES, ShaderInstance, Uses},
    render::{
        gpu::{BindGroupCache, Binding, Gpu, HDR_FORMAT, TextureDesc, begin_pass, color_attachment, size_of_view},
        pipelines::{Pipeline, PipelineDesc, Program, RenderState, Shader, Source, UserShader, shader},
        view::{Access, Pass, PassContext, Resource, ViewSettings},
    },
};

pub static SHADER: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/fullscreen",
    "common/depth_normals",
    "user/contract",
    "user/projection",
    "user/effect"
);

/// One place in the view's list of effects.
#[derive(Default)]
struct Stage {
    /// What was drawn here last. It stands in while a replacement's pipeline is being built.
    last_good: Option<(ShaderInstance, Pipeline)>,
    /// Held, so that it is not freed before it is built.
    pending: Option<Pipeline>,
    bindings: BindGroupCache,
}

pub struct Effects {
    params: wgpu::Buffer,
    stages: Vec<Stage>,
}

impl Pass for Effects {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        use Resource::{DepthNormals, HdrColor};
        let effects = &settings.view.effects;
        let reads_geometry = effects.iter().any(|effect| effect.shader().uses().has(Uses::GEOMETRY));
        let reads: &[_] = if reads_geometry { &[HdrColor, DepthNormals] } else { &[HdrColor] };
        (!effects.is_empty()).then_some(Access { reads, writes: &[HdrColor] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self { params: gpu.uniform::<[u8; MAX_PARAM_BYTES]>("effect parameters"), stages: Vec::new() }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        context.gpu.mark("effects");
        let (view, mut source) = (context.view, context.frame.texture(Resource::HdrColor));
        let desc = TextureDesc::drawn("effect", size_of_view(&source), HDR_FORMAT);
        let targets: SmallVec<[_; 2]> =
            view.effects.iter().take(2).map(|_| context.frame.create_target(context.gpu, desc)).collect();
        let mut targets = targets.iter().cycle();
        context.set_camera(context.view_uniform());

        self.stages.resize_with(view.effects.len(), Stage::default);
        for (stage, effect) in self.stages.iter_mut().zip(&view.effects) {
            // An effect that has only moved in the list would be applied twice.
            let has_moved = |(held, _): &mut (ShaderInstance, _)| {
                let is_held = |other: &ShaderInstance| Arc::ptr_eq(held.shader(), other.shader());
                !is_held(effect) && view.effects.iter().any(is_held)
            };
            stage.last_good.take_if(has_moved);
            stage.prepare(context, effect);
            if let Some(target) = stage.last_good.as_ref().and_then(|_| targets.next()) {
                stage.draw(context, &self.params, &source, &target.view);
                source = target.view.clone();
            }
        }
        context.frame.set_texture(Resource::HdrColor, &source);
    }
}

pub fn effect_program(shader: Arc<UserShader>) -> Program {
    Program::new(
        Source { parts: smallvec![&SHADER], user: Some(shader) },
        "fullscreen_vertex",
        Some("fullscreen_fragment"),
    )
}

impl Stage {
    /// Makes an effect the last good one, if its pipeline is ready.
    fn prepare(&mut self, PassContext { gpu, resources, meshes, .. }: &mut PassContext<'_>, effect: &ShaderInstance) {
        if let Some((held, _)) = self.last_good.as_mut().filter(|(held, _)| Arc::ptr_eq(held.shader(), effect.shader()))
        {
            return held.clone_from(effect);
        }
        let program = effect_program(gpu.pipelines.user_shaders.register(effect.shader()).clone());
        let bind_groups = Some(smallvec::smallvec![Some(resources.layouts.effect.clone())]);
        let state = RenderState { bind_groups, ..RenderState::with_targets([HDR_FORMAT]) };
        let pipeline = gpu.pipelines.acquire(PipelineDesc::render(program, state));
        match gpu.pipelines.poll(&pipeline).map(|built| built.is_some()) {
            Poll::Ready(is_good) => {
                (self.last_good, self.pending) = (is_good.then(|| (effect.clone(), pipeline)), None)
            }
            Poll::Pending => {
                self.pending = Some(pipeline);
                meshes.incomplete_draws.update(|count| count + 1);
            }
        }
    }

    fn draw(
        &mut self,
        context: &mut PassContext<'_>,
        params: &wgpu::Buffer,
        source: &wgpu::TextureView,
        target: &wgpu::TextureView,
    ) {
        let PassContext { gpu, frame, resources, shared, meshes, .. } = context;
        let Some((effect, pipeline)) = &self.last_good else { return };
        gpu.write(params, 0, effect.param_bytes());
        let mut bindings: SmallVec<[_; 5 + 2 * MAX_SHADER_TEXTURES]> = smallvec![
            (0, shared.view()),
            (1, Binding::Texture(source)),
            (2, Binding::Sampler(&shared.sampler)),
            (3, frame.binding(Resource::DepthNormals).unwrap_or(Binding::Texture(&shared.fallback_data))),
        ];
        let slots = effect.textures().map(|(_, slot)| slot).chain(std::iter::repeat(None));
        for (slot, binding) in slots.take(MAX_SHADER_TEXTURES).zip((4..).step_by(2)) {
            let (texture, sampler, is_uploading) = resources.materials.textures.bound(slot);
            meshes.incomplete_draws.update(|count| count + u64::from(is_uploading));
            let sampler = sampler.unwrap_or(&shared.sampler);
            bindings.extend([(binding, Binding::Texture(texture)), (binding + 1, Binding::Sampler(sampler))]);
        }
        bindings.push((14, Binding::Buffer(params)));
        let Some(pipeline) = gpu.pipelines.wait(pipeline) else { return };
        let mut pass = begin_pass(&mut gpu.encoder, "effect", &[color_attachment(target, true)], None);
        pass.set_pipeline(pipeline.render());
        pass.set_bind_group(0, self.bindings.get(&gpu.device, &resources.layouts.effect, &bindings), &[]);
        pass.draw(0..3, 0..1);
    }
}
