//! Checks a user's WGSL with naga, against the contract's names alone, and reads its parameters and textures.
//!
//! The user's text comes first and unchanged in what naga reads, so naga's errors have the user's own places and names.

use std::error::Error;

use naga::{
    AddressSpace, ImageClass, ImageDimension, Module, ScalarKind, Span, TypeInner, VectorSize,
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::{
    contract::{Declarations, HOOKS, PROVIDED, TYPES},
    param::{Param, ParamType, Scalar},
    tokens::{Token, rename},
};

pub(crate) const MAX_TEXTURES: usize = 5;
pub(crate) const MAX_PARAM_BYTES: usize = 1024;

/// A mistake, at this byte of the source.
pub(super) struct Mistake(pub usize, pub String);

/// What a shader takes from its user.
#[derive(Default)]
pub(super) struct Inputs {
    pub params: Vec<Param>,
    pub textures: Vec<String>,
    /// The samplers that it declares itself.
    pub samplers: Vec<String>,
}

pub(super) fn check(source: &str, tokens: &[Token<'_>], declarations: &Declarations<'_>) -> Result<Inputs, Mistake> {
    check_hook_names(tokens, declarations)?;
    // A syntax error is looked for first: at the end of the text, it would otherwise be found in what follows.
    if let Err(error) = naga::front::wgsl::parse_str(source)
        && !error.message().starts_with("no definition in scope")
    {
        return Err(parse_mistake(source, &error));
    }
    let mut text = format!("{source}\n{}", provided(source, declarations));
    let module = validate(source, &text)?;
    let inputs = read_inputs(&module, declarations)?;

    let mut hooks = HOOKS.iter().filter(|hook| declarations.has("fn", hook.name)).peekable();
    if hooks.peek().is_none() {
        return Err(Mistake(0, "the shader has none of the functions vertex, surface, lighting and effect".into()));
    }
    for hook in hooks {
        text += &with_users_names(hook.caller, declarations);
        let at = declarations.find(hook.name).map_or(0, |declaration| declaration.name.at);
        validate(source, &text).map_err(|Mistake(_, why)| match why.contains("stage") {
            true => Mistake(
                at,
                format!(
                    "{} cannot use derivatives, discard, pixel_at or textureSample; it can use textureSampleLevel",
                    hook.name
                ),
            ),
            false => Mistake(at, format!("the function must be `{}`", hook.signature)),
        })?;
    }
    Ok(inputs)
}

/// Refuses a function that takes a missing hook's argument, and that nothing calls: it is that hook, misspelt.
fn check_hook_names(tokens: &[Token<'_>], declarations: &Declarations<'_>) -> Result<(), Mistake> {
    let is_called =
        |name: &str| tokens.windows(2).filter(|pair| [pair[0].text, pair[1].text] == [name, "("]).count() > 1;
    for (hook, argument) in [("vertex", "Vertex"), ("surface", "Surface")] {
        if declarations.find(hook).is_some() {
            continue;
        }
        let is_misspelt = |header: &&[Token<'_>]| {
            let words: [_; 12] = std::array::from_fn(|index| header[index].text);
            matches!(words, ["fn", name, "(", _, ":", "ptr", "<", "function", ",", taken, ">", ")"]
                if taken == argument && !is_called(name))
        };
        if let Some(header) = tokens.windows(12).find(is_misspelt) {
            return Err(Mistake(header[1].at, format!("nothing calls {}: should it be named {hook}?", header[1].text)));
        }
    }
    Ok(())
}

/// The engine's text under the names that the user knows, but for those that the user has taken.
fn with_users_names(text: &str, declarations: &Declarations<'_>) -> String {
    rename(text, |name| {
        let (public, _) = PROVIDED.iter().find(|(public, own)| *own == name && declarations.find(public).is_none())?;
        Some((*public).into())
    })
}

/// Declarations of all that the shader may use.
fn provided(source: &str, declarations: &Declarations<'_>) -> String {
    // Its derivative keeps it out of the vertex stage.
    let mut text =
        format!("{TYPES} fn hook_pixel_at(uv: vec2<f32>) -> HookPixel {{ _ = dpdx(uv); return HookPixel(); }}\n");
    text += "fn hook_screen_from_world(position: vec3<f32>) -> vec3<f32> { return position; }\n";
    if declarations.has("struct", "Params") {
        text += "var<uniform> hook_params: Params;\n";
    }
    let may_be_texture = |span: &std::ops::Range<usize>| !source[span.clone()].contains("private");
    for texture in declarations.0.iter().filter(|one| one.keyword == "var" && may_be_texture(&one.span)) {
        let sampler = format!("{}_sampler", texture.name.text);
        if declarations.find(&sampler).is_none() {
            text += &format!("var {sampler}: sampler;\n");
        }
    }
    with_users_names(&text, declarations)
}

/// The first of these spans that lies in the user's text.
fn first_in(source: &str, spans: impl Iterator<Item = Span>) -> Option<usize> {
    spans.filter_map(Span::to_range).map(|range| range.start).find(|&start| start <= source.len())
}

fn parse_mistake(source: &str, error: &naga::front::wgsl::ParseError) -> Mistake {
    let notes: String = error.notes().map(|note| format!("; {note}")).collect();
    Mistake(first_in(source, error.labels().map(|(span, _)| span)).unwrap_or(0), format!("{}{notes}", error.message()))
}

fn validate(source: &str, text: &str) -> Result<Module, Mistake> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| parse_mistake(source, &error))?;
    let flags = ValidationFlags::all() - ValidationFlags::BINDINGS;
    let Err(error) = Validator::new(flags, Capabilities::SHADER_FLOAT16_IN_FLOAT32).validate(&module) else {
        return Ok(module);
    };
    // Spans and causes both go from the function down to the expression.
    let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
    Err(Mistake(
        first_in(source, spans.into_iter().rev()).unwrap_or(0),
        causes.last().map(ToString::to_string).unwrap_or_default(),
    ))
}

fn read_inputs(module: &Module, declarations: &Declarations<'_>) -> Result<Inputs, Mistake> {
    let mistake = |name: &str, why: &str| {
        Mistake(declarations.find(name).map_or(0, |declaration| declaration.name.at), format!("{name} {why}"))
    };
    if let Some(entry) = module.entry_points.first() {
        return Err(mistake(&entry.name, "cannot be an entry point: leave out @vertex, @fragment and @compute"));
    }
    if let Some(declaration) = declarations.0.iter().find(|declaration| declaration.keyword == "override") {
        return Err(mistake(declaration.name.text, "cannot be an override: make it a const, or a member of Params"));
    }
    let mut inputs = Inputs::default();
    for (_, global) in module.global_variables.iter() {
        let Some(name) = global.name.as_deref().filter(|name| declarations.find(name).is_some()) else { continue };
        match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Private, _) => {}
            (AddressSpace::Handle, _) if global.binding.is_some() => {
                return Err(mistake(name, "is set by name: leave out @group and @binding"));
            }
            (_, TypeInner::Sampler { comparison: false }) => inputs.samplers.push(name.into()),
            (
                _,
                TypeInner::Image {
                    dim: ImageDimension::D2,
                    arrayed: false,
                    class: ImageClass::Sampled { kind: ScalarKind::Float, multi: false },
                },
            ) => inputs.textures.push(name.into()),
            (AddressSpace::Handle, _) => return Err(mistake(name, "must be a texture_2d<f32>")),
            _ => return Err(mistake(name, "cannot be a buffer: declare `struct Params`, and read it as `params`")),
        }
    }
    // naga orders them by their first use.
    inputs.textures.sort_by_key(|name| declarations.find(name).map(|declaration| declaration.name.at));
    if let Some(extra) = inputs.textures.get(MAX_TEXTURES) {
        return Err(mistake(extra, &format!("is one texture too many: the limit is {MAX_TEXTURES}")));
    }
    inputs.params = read_params(module).map_err(|why| mistake("Params", &why))?;
    Ok(inputs)
}

fn read_params(module: &Module) -> Result<Vec<Param>, String> {
    let params = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Params"));
    let Some(TypeInner::Struct { members, span }) = params.map(|(_, ty)| &ty.inner) else { return Ok(Vec::new()) };
    if *span as usize > MAX_PARAM_BYTES {
        return Err(format!("takes {span} bytes, and the limit is {MAX_PARAM_BYTES}"));
    }
    let param = |member: &naga::StructMember| {
        let name = member.name.clone().unwrap_or_default();
        let (scalar, count) = match module.types[member.ty].inner {
            TypeInner::Scalar(scalar) => (scalar, 1),
            TypeInner::Vector { size, scalar } => (scalar, size as usize),
            TypeInner::Matrix { columns: VectorSize::Quad, rows: VectorSize::Quad, scalar } => (scalar, 16),
            _ => return Err(format!("has the member {name}, which is not a number, a vector or a mat4x4f")),
        };
        let scalar = match scalar.kind {
            ScalarKind::Sint => Scalar::Signed,
            ScalarKind::Uint => Scalar::Unsigned,
            _ => Scalar::Float,
        };
        Ok(Param { name, kind: ParamType { scalar, count }, offset: member.offset as usize / 4 })
    };
    members.iter().map(param).collect()
}
