//! What the pass list offers to passes that do not exist yet.

use glam::UVec2;

use super::Reading;
use crate::{
    asset::Transform,
    command::{Answer, Feedback, Read, View, Writer},
    render::{
        RendererOptions,
        device::{Connection, Submitter, instance},
        gpu::{
            Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, begin_pass, color_attachment, fullscreen_program,
        },
        passes::tone_map::ToneMap,
        pipelines::{Module, PipelineDesc, RenderState, Shader},
        view::{Access, Pass, PassContext, PassKind, RenderContext, Resource, ViewSettings, ViewState},
    },
};

static TWO_OUTPUTS: Shader = Shader {
    modules: &[Module {
        path: "two outputs",
        source: "
            @group(0) @binding(0) var<uniform> one: vec4<f32>;
            struct Outputs { @location(0) color: vec4<f32>, @location(1) bloom: vec4<f32> }
            @vertex fn fullscreen_vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4<f32> {
                return vec4(vec2(f32(i & 1u), f32(i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
            }
            @fragment fn both() -> Outputs { return Outputs(one * vec4(2, 0, 0, 1), one * vec4(0, 0, 2, 1)); }",
    }],
};

/// Writes red as the colour and blue as the bloom, in one draw.
struct TwoOutputs(FullscreenDraw);

impl Pass for TwoOutputs {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[], writes: &[Resource::HdrColor, Resource::Bloom] })
    }

    fn new(_: &Gpu) -> Self {
        Self(FullscreenDraw::default())
    }

    fn record(&mut self, PassContext { gpu, view, frame, .. }: &mut PassContext<'_>) {
        let one = gpu.uniform::<[f32; 4]>("one");
        gpu.write(&one, 0, &[1f32; 4]);
        let [color, bloom] =
            [(); 2].map(|()| frame.create_target(gpu, TextureDesc::drawn("test", view.size, HDR_FORMAT)));
        let attachments = [color_attachment(&color.view, true), color_attachment(&bloom.view, true)];
        let mut pass = begin_pass(&mut gpu.encoder, "test", &attachments, None);
        let pipeline =
            PipelineDesc::render(fullscreen_program(&TWO_OUTPUTS, "both"), RenderState::with_targets([HDR_FORMAT; 2]));
        self.0.record(&mut pass, &gpu.device, &mut gpu.pipelines, pipeline, &[(0, Binding::Buffer(&one))]);
        frame.set_texture(Resource::HdrColor, &color.view);
        frame.set_texture(Resource::Bloom, &bloom.view);
    }
}

/// Is always on, and writes what nothing reads.
struct Unread;

impl Pass for Unread {
    fn declare(_: &ViewSettings<'_>) -> Option<Access> {
        Some(Access { reads: &[], writes: &[Resource::DepthNormals] })
    }

    fn new(_: &Gpu) -> Self {
        panic!("a pass that nothing reads was made")
    }

    fn record(&mut self, _: &mut PassContext<'_>) {}
}

#[test]
fn a_pass_can_write_several_targets_and_one_that_nothing_reads_is_never_made() {
    static PASSES: &[PassKind] = &[PassKind::of::<Unread>(), PassKind::of::<TwoOutputs>(), PassKind::of::<ToneMap>()];
    let prepare = |backends| Ok((instance(wgpu::InstanceDescriptor::new_without_display_handle(), backends), None));
    let (connection, _) = Connection::open(&RendererOptions::default(), prepare).unwrap();
    let mut context = RenderContext::new(Gpu::new(&connection), PASSES);
    let (mut writer, mut feedback) = (Writer::new(16), Feedback::default());
    let mut view = View::new(writer.create_scene(), UVec2::splat(4), Transform::IDENTITY);
    (view.bloom, view.tone_mapping) = (0.5, crate::command::ToneMapping::None);
    context.apply(&mut writer.swap_packet(Box::default()), &mut feedback);

    let read = Read { number: 1, view, subject: crate::command::Subject::Pixels };
    let reading = Reading::record(&mut context, &mut ViewState::default(), &read, &mut feedback).unwrap();
    let mut submitter = Submitter::new(&connection);
    submitter.submit(1, context.gpu.finish_frame()).and_then(|()| submitter.wait(0)).unwrap();
    let Ok(Answer::Pixels(image)) = reading.into_answer() else { panic!("no picture came back") };
    assert_eq!(image.rgba, [255, 0, 255, 255].repeat(16));
}
