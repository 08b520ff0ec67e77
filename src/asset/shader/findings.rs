//! What checking a shader has found, as lines of text: the answer when it is checked in another module.

use super::{
    check::{Inputs, Mistake, check},
    contract::Declarations,
    param::{Param, ParamType, Scalar},
    tokens::{declarations, tokenize},
};

const SCALARS: [Scalar; 3] = [Scalar::Float, Scalar::Signed, Scalar::Unsigned];

pub(crate) fn write_findings(source: &str) -> String {
    let tokens = tokenize(source);
    let Inputs { params, textures, samplers } = match check(source, &tokens, &Declarations(declarations(&tokens))) {
        Ok(inputs) => inputs,
        Err(Mistake(at, message)) => return format!("mistake {at} {message}"),
    };
    let param =
        |Param { name, kind, offset }| format!("param {name} {} {} {offset}\n", kind.scalar as usize, kind.count);
    let textures = textures.iter().map(|name| format!("texture {name}\n"));
    let samplers = samplers.iter().map(|name| format!("sampler {name}\n"));
    params.into_iter().map(param).chain(textures).chain(samplers).collect()
}

/// `None` if it is not what [`write_findings`] gives.
pub(super) fn read_findings(text: &str) -> Option<Result<Inputs, Mistake>> {
    if let Some((at, message)) = text.strip_prefix("mistake ").and_then(|rest| rest.split_once(' ')) {
        return Some(Err(Mistake(at.parse().ok()?, message.into())));
    }
    let mut inputs = Inputs::default();
    for line in text.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["param", name, scalar, count, offset] => {
                let kind =
                    ParamType { scalar: *SCALARS.get(scalar.parse::<usize>().ok()?)?, count: count.parse().ok()? };
                inputs.params.push(Param { name: name.into(), kind, offset: offset.parse().ok()? });
            }
            ["texture", name] => inputs.textures.push(name.into()),
            ["sampler", name] => inputs.samplers.push(name.into()),
            _ => return None,
        }
    }
    Some(Ok(inputs))
}
